"""Runs two builds of attest on the same commands, and shows where their answers differ.

It exits with 1 if an exit code or standard output differs. Standard error is only reported.
"""

import argparse
import difflib
import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from built_in_commands import built_in_commands
from random_files import random_case

HANG_SECONDS = 300
ENDINGS = {0: "done", 1: "refuted", 2: "bad input", 3: "undecided"}


def cases(first, count):
    """Each is the files to write, and the commands to run beside them."""
    for words in built_in_commands():
        yield {}, [[*words, "--json"], words]
    for seed in range(first, first + count):
        name, text, commands = random_case(seed)
        # The text explains a failure, so it holds more than the JSON. Each command has its turn.
        in_text = commands[seed % (len(commands) - 1)]
        yield {name: text}, [*([*words, "--json"] for words in commands), in_text]


def run(program, files, commands):
    program, answers = program.resolve(), []
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        for words in commands:
            try:
                done = subprocess.run(
                    [program, *words], cwd=folder, capture_output=True, timeout=HANG_SECONDS
                )
            except subprocess.TimeoutExpired:
                sys.exit(f"{program} hangs on: {shlex.join(words)}")
            streams = (each.decode(errors="surrogateescape") for each in (done.stdout, done.stderr))
            answers.append([done.returncode, *streams])
    return answers


class CachedBuild:
    """Answers are filed under the program's bytes and the case, so none can be stale."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder and folder / hashlib.sha256(program.read_bytes()).hexdigest()[:16]

    def answers(self, *case):
        if not self.folder:
            return run(self.program, *case)
        path = self.folder / (hashlib.sha256(json.dumps(case).encode()).hexdigest() + ".json")
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_text(json.dumps(run(self.program, *case)))
            path.with_suffix(".part").replace(path)
        return json.loads(path.read_text())


def outcome(words, code, output):
    fields = json.loads(output) if output else {}
    verdict = fields.get("verdict", ENDINGS.get(code, f"exit {code}"))
    return words[0], verdict, fields.get("method", "")


def show_difference(title, words, other, this):
    print(f"{title}: attest {shlex.join(words)}")
    lines = difflib.unified_diff(other.splitlines(), this.splitlines(), n=1, lineterm="")
    for line in list(lines)[2:22]:
        print("   ", line.encode(errors="replace").decode()[:200], flush=True)


def compare(words, other, this):
    """Returns the kinds of difference."""
    kinds = []
    if other[:2] != this[:2]:
        kinds.append("answer")
        show_difference("ANSWER", words, *(f"exit {each[0]}\n{each[1]}" for each in (other, this)))
    if other[2] != this[2]:
        kinds.append("stderr")
        show_difference("STDERR", words, other[2], this[2])
    return kinds


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    add = parser.add_argument
    add("other", type=Path, help="the other build's program")
    add("count", type=int, nargs="?", default=1000, help="of random files; 1000 by default")
    add("--first", type=int, default=0, metavar="SEED")
    built = Path(__file__).parents[2] / "build/attest"
    add("--this", type=Path, default=built, metavar="PROGRAM", help="build/attest by default")
    add("--cache", type=Path, metavar="DIR", help="keep the other build's answers here")
    add("--only-other", action="store_true", help="fill the cache, and compare nothing")
    add("--keep", type=Path, metavar="DIR", help="write the files whose answers differ here")
    arguments = parser.parse_args()
    for program in [arguments.other] if arguments.only_other else [arguments.other, arguments.this]:
        if not program.is_file():
            parser.error(f"there is no program {program}; build it first")
    return arguments


def main():
    arguments = parse_arguments()
    other = CachedBuild(arguments.other, arguments.cache)
    outcomes, differences, total = Counter(), Counter(), 0
    for files, commands in cases(arguments.first, arguments.count):
        total += len(commands)
        theirs = other.answers(files, commands)
        for words, (code, output, _) in zip(commands, theirs):
            if "--json" in words:
                outcomes[outcome(words, code, output)] += 1
        if arguments.only_other:
            continue
        ours = run(arguments.this, files, commands)
        found = [kind for each in zip(commands, theirs, ours) for kind in compare(*each)]
        differences.update(found)
        if found and arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (arguments.keep / name).write_text(text)
    print("The other build's answers in JSON:")
    for (command, verdict, method), count in sorted(outcomes.items()):
        print(f"{count:7}  {command:10} {verdict:10} {method}".rstrip())
    if not arguments.only_other:
        print(
            f"Of {total} commands, {differences['answer']} differ in exit code or standard output, "
            f"and {differences['stderr']} in standard error."
        )
    return 1 if differences["answer"] else 0


if __name__ == "__main__":
    sys.exit(main())
