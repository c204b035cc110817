"""Reads the answers that a release gave, asks this build again, and compares the two.

As a program, it records a release: it reads commands, one a line, and prints their answers.
"""

import copy
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from corrections import CORRECTIONS, GONE
from random_files import random_case

RELEASE = Path(__file__).parents[1] / "data/release-1"

# A later release may reword these, so only their type is held.
PROSE = set(
    """argument arithmetic assumptions checked failure fault found got help inequality limit
    lower_holds_for matrix matrix_help model_help note open problem promised proof_limit reason
    source statement summary tuned_limit warning""".split()
)
# These lists may gain entries, so each entry is filed under this key of its own.
CATALOGUES = {"constructions": "name", "bounds": "name", "parameters": "name", "errata": "item"}
# What attest states does not depend on Coq, so these accept every proof at once.
STAND_INS = {"coqc": "echo Closed under the global context", "make": "true"}


def checksum(data):
    return hashlib.sha256(data).hexdigest()[:16]


def _by_name(entries, key):
    seen, named = Counter(), {}
    for entry in entries:
        seen[entry[key]] += 1
        named[entry[key] + (f" #{seen[entry[key]]}" if seen[entry[key]] > 1 else "")] = entry
    return named


def _lasting_part(value, key=None):
    if key in PROSE:
        return type(value)()
    if key in CATALOGUES and isinstance(value, list):
        value = _by_name(value, CATALOGUES[key])
    if isinstance(value, dict):
        return {name: _lasting_part(each, name) for name, each in value.items()}
    return [_lasting_part(each) for each in value] if isinstance(value, list) else value


def _printed(command, output):
    if output.startswith(b'{\n  "attest_model"'):
        return {"model_file": checksum(output)}
    if output.startswith(b"{"):
        return {"json": _lasting_part(json.loads(output))}
    if "--as csv" in command:
        return {"lines": output.decode().splitlines()}
    return {"prints": bool(output)}


def _written(path):
    data = path.read_bytes()
    if path.suffix == ".v":  # the definitions and theorems, but not how they are proved
        return re.findall(r"^(?:Definition (?!all_)|Theorem ).*?\.$", data.decode(), re.M | re.S)
    return checksum(data) if b'"attest_model"' in data else bool(data)


def answer_to(command, replaced=None):
    """Runs a line of shell among the release's files, of which some may be `replaced`."""
    with tempfile.TemporaryDirectory() as home:
        folder, programs = Path(home, "work"), Path(home, "bin")
        shutil.copytree(RELEASE / "files", folder)
        files = dict(random_case(int(seed))[:2] for seed in re.findall(r"seed-(\d+)", command))
        for name, text in {**files, **(replaced or {})}.items():
            (folder / name).write_text(text)
        programs.mkdir()
        for name, body in STAND_INS.items():
            (programs / name).write_text(f"#!/bin/sh\n{body}\n")
            (programs / name).chmod(0o755)
        given = set(folder.iterdir())
        path = os.pathsep.join([str(programs), os.environ["PATH"]])
        variables = {**os.environ, "PATH": path, "XDG_CACHE_HOME": home}
        done = subprocess.run(command, shell=True, cwd=folder, env=variables, capture_output=True)
        made = sorted({*folder.glob("*.*"), *folder.glob("*/results/*.v")} - given)
        wrote = {str(each.relative_to(folder)): _written(each) for each in made}
        output = done.stdout.replace(os.fsencode(folder.resolve()), b".")
    answer = {"exit": done.returncode, **_printed(command, output)}
    return {**answer, "wrote": wrote} if wrote else answer


def corrected(command, answer):
    answer = copy.deepcopy(answer)
    for path, value in (CORRECTIONS[command].now if command in CORRECTIONS else {}).items():
        *parents, last = (path,) if isinstance(path, str) else path
        part = answer
        for step in parents:
            part = part[step]
        if value is GONE:
            del part[last]
        else:
            part[last] = value
    return answer


def recorded(topic):
    """The answers as released, by command."""
    lines = (RELEASE / "answers" / f"{topic}.jsonl").read_text().splitlines()
    return {each.pop("command"): each for each in map(json.loads, lines)}


def differences(released, now, path=()):
    """New keys make no difference."""
    alike = type(released) is type(now)
    if alike and isinstance(released, dict):
        for key, value in released.items():
            if key in now:
                yield from differences(value, now[key], (*path, key))
            else:
                yield f"{(*path, key)} is gone"
    elif alike and isinstance(released, list) and len(released) == len(now):
        for index, pair in enumerate(zip(released, now)):
            yield from differences(*pair, (*path, index))
    elif not alike or released != now:
        yield f"{path} was {released!r}, and is {now!r}"


if __name__ == "__main__":
    for line in sys.stdin.read().splitlines():
        print(json.dumps({"command": line, **answer_to(line)}, separators=(",", ":")))
