import subprocess
import sys
from pathlib import Path

import pytest

import attest

ROOT = Path(__file__).parents[2]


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
