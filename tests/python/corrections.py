"""Released answers that were wrong. The records are never edited, so their corrections go here.

File each under its command or its program's name, with the paths that the failing test shows:

    "attest check example --json": Correction(
        "it passed an input that it had not tried",
        {"exit": 1, ("json", "verdict"): "refuted", ("json", "inputs"): GONE},
    ),
"""

from typing import NamedTuple

GONE = object()


class Correction(NamedTuple):
    reason: str
    now: dict


CORRECTIONS = {
    "attest bound congest N=8 --json": Correction(
        "it certified from a sample of the inputs", {("json", "instances"): "256"}
    ),
    "broken_search.py": Correction(
        "the cell that is left out weighs as much as some that are shown",
        {("lines", 15): "  and 1 more"},
    ),
}
