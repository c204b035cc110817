"""Names and paths are any bytes, and a picture must still open."""

import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

# Each with the text that it is shown as.
NAMES = {
    "]]><!--": "]]><!--",
    "<b>&amp;</text>": "<b>&amp;</text>",
    "&#x0;&#xZ": "&#x0;&#xZ",
    "\\U+0001\\076%s": "\\U+0001\\076%s",
    "α\x7f\x91\uffffω": "α  \ufffdω",
    "中" * 30: "中" * 14 + "…",
    "&" * 60: "&" * 20 + "…",
}
PATH = b"]]>&#x\x01\xff\xce-"
SHOWN_PATH = "]]>&#x \ufffd\ufffd-"


def drawn(folder: Path, *words: str) -> str:
    """Draws both kinds of file, and returns the text of the SVG."""
    for picture in "p.svg", "p.pdf":
        done = subprocess.run(["attest", *words, picture], cwd=folder, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
    pdf = (folder / "p.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and pdf.rstrip().endswith(b"%%EOF")
    return "".join(ElementTree.parse(folder / "p.svg").getroot().itertext())


def test_names_of_tokens_stay_text(tmp_path: Path) -> None:
    same = {"weights": [[1]]}
    model = {
        "token_names": list(NAMES),
        "embedding": {"table": [[[1]] * len(NAMES)]},
        "layers": [{"heads": [{"query": same, "keys": [same], "values": [same]}]}],
    }
    task = {"length": len(NAMES), "formula": {"output": [1]}}
    file = os.fsdecode(PATH + b".json")
    (tmp_path / file).write_text(json.dumps({"attest_model": 1, "model": model, "task": task}))
    text = drawn(tmp_path, "eval", file, "--input", ",".join(NAMES), "--plot")
    assert [shown for shown in [SHOWN_PATH, *NAMES.values()] if shown not in text] == []


@pytest.mark.parametrize(
    "job",
    [
        "table qsa-rip q=1,2 --plot",
        "table qsa-rip q=1,2 --grid",
        "eval qsa-rip --input 1 --data 1,0 --plot",
    ],
)
def test_paths_stay_text(tmp_path: Path, job: str) -> None:
    file = os.fsdecode(PATH + b".csv")
    (tmp_path / file).write_text("1,1\n1,-1\n")
    *words, flag = job.split()
    assert SHOWN_PATH in drawn(tmp_path, *words, f"keys={file}", flag)
