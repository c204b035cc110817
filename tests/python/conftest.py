import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from manual import ROOT, shown

import attest

BUILD_COMMANDS = shown("docs/install.md", "cmake -B build\n")


@pytest.fixture
def run_python(tmp_path):
    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.fixture
def mean_of_bits():
    """Makes claims about one head that takes the mean of bits 0 and 1."""

    def make(rule, length=3, mlp=lambda x: x[0] > 0.5, **task):
        layer = attest.Attention(attest.Head([[0]], [[0]], [[1]]), mlp=mlp)
        model = attest.Model([0, 1], lambda bit: [bit], [layer])
        return attest.Claim(model, attest.Task(length, rule, **task))

    return make


@pytest.fixture
def root():
    return ROOT


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)


class Shell:
    """Runs commands as a user types them, with a home of its own and no attest on any path."""

    def __init__(self, home):
        self.home = home
        built = Path(shutil.which("attest")).parent
        folders = [each for each in os.get_exec_path() if Path(each) != built]
        self.variables = {
            **os.environ,
            "HOME": str(home),
            "PATH": os.pathsep.join([str(home / "stand-ins"), *folders]),
            "PYTHONPATH": "",
            # Coq's compiled library is shared, since it takes a minute to make.
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        }

    def stand_in(self, program, body):
        write_script(self.home / "stand-ins" / program, body)

    def __call__(self, commands, folder=None, code=0):
        done = subprocess.run(
            ["bash", "-e", "-c", commands],
            cwd=folder or self.home,
            env=self.variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The last commit, cloned and built as the manual says. For slow tests only."""
    shell = Shell(tmp_path_factory.mktemp("clone"))
    subprocess.run(["git", "clone", ROOT, shell.home / "attest"], check=True)
    shell("git checkout -B main\n" + BUILD_COMMANDS, shell.home / "attest")
    return shell.home / "attest"


@pytest.fixture(params=["this-build", pytest.param("clone", marks=pytest.mark.slow)])
def checkout(request, tmp_path):
    """A built checkout. The quick one links to the build under test."""
    if request.param == "clone":
        return request.getfixturevalue("clone")
    folder = tmp_path / "attest"
    built = Path(shutil.which("attest")).parent
    write_script(
        folder / "scripts/python", f'PYTHONPATH="{built}/python" exec "{sys.executable}" -B "$@"'
    )
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "build").mkdir()
    for name in "attest", "cmake_install.cmake", "CPackConfig.cmake":
        (folder / "build" / name).symlink_to(built / name)
    return folder
