import re
import runpy
import subprocess

import numpy
import pytest
from manual import runs

import attest


@pytest.fixture
def run_example(run_python, root):
    return lambda name, *arguments: run_python(root / "examples" / name, *arguments)


def test_the_induction_head_needs_its_promise(run_example, root, tmp_path):
    table = run_example("induction_head.py").stdout
    assert table.count("& proved") == 8
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{preamble}\n{table}\n\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True)

    claim = runpy.run_path(root / "examples/induction_head.py")["induction"](N=5, V=3)
    assert attest.check(claim).inputs == 3 * 4 * 2**3
    assert attest.evaluate(claim, [1, 2, 1, 3, 1], frac=8).output[-1] == "a tie of 2 and 3"


def test_dyck1(run_example):
    rows = [line.split() for line in run_example("dyck1.py").stdout.splitlines()]
    least_f = {row[1]: row[4] for row in rows if row[-1:] == ["proved"]}
    # One step of a mean of N signs is 1/N, which must not round to 0.
    assert (least_f["4"], least_f["8"]) == ("2", "3")


def test_the_broken_model_shows_its_counterexample(run_example):
    output = run_example("broken_search.py").stdout
    assert re.findall(r"^[A-Z]{7,}", output, re.M) == ["CERTIFIED", "REFUTED", "CERTIFIED"]
    assert "input a,a,a,a,a,a,a,a,x, position 1: wanted 1, got 0" in output
    assert f"wrong on {9 * 2**8} of {3**9} inputs" in output


def weights_for_max(sharpness):
    """Four tokens. The key is the token's size, and the value is a louder copy of it."""
    eye = numpy.eye(4, dtype="float32")
    return {
        "embed.W_E": eye,
        "pos_embed.W_pos": numpy.zeros((2, 4), "float32"),
        "blocks.0.attn.W_Q": numpy.ones((1, 4, 1), "float32"),
        "blocks.0.attn.W_K": numpy.float32(sharpness) * numpy.arange(4).reshape(1, 4, 1),
        "blocks.0.attn.W_V": numpy.arange(4, dtype="float32").reshape(1, 4, 1),
        "blocks.0.attn.W_O": numpy.array([[[0, 10, 20, 30]]], "float32"),
        "unembed.W_U": eye,
        "unembed.b_U": numpy.array([0, -5, -20, -45], "float32"),
    }


def test_max_of_two(run_example, tmp_path):
    numpy.savez(tmp_path / "right.npz", **weights_for_max(3.3))
    right = run_example("max_of_two.py", "right.npz")
    assert right.returncode == 0
    assert right.stdout.startswith("0 of 16 inputs wrong\n")
    assert "least fixed-point precision: 8 bits, 0 of them fraction" in right.stdout

    numpy.savez(tmp_path / "wrong.npz", **weights_for_max(-3.3))
    wrong = run_example("max_of_two.py", "wrong.npz")
    assert wrong.returncode == 1
    assert wrong.stdout.startswith("12 of 16 inputs wrong\nthe first is (0, 1): wanted 1, got 0\n")
    assert "no fixed-point precision is right" in wrong.stdout


def test_max_of_two_refuses_bad_files(run_example, tmp_path):
    numpy.savez(tmp_path / "norm.npz", **weights_for_max(3), **{"ln_final.w": numpy.ones(4)})
    (tmp_path / "text.npz").write_text("hello")
    for name, cause in [("norm.npz", "LayerNorm"), ("text.npz", "savez"), ("no.npz", "missing")]:
        refused = run_example("max_of_two.py", name)
        assert refused.returncode == 2 and cause in refused.stderr


@runs("docs/python.md", "scripts/python")
def test_max_of_two_as_the_manual_runs_it(commands, shell, checkout):
    numpy.savez(shell.home / "weights.npz", **weights_for_max(3.3))
    assert "certified over the real numbers" in shell(commands, checkout)
