"""The training example. Only its second half runs without PyTorch."""

import importlib.util

import numpy
import pytest
from manual import runs


def table_in(printed):
    rows = [line.split("|")[1:-1] for line in printed.splitlines()[2:] if line.startswith("|")]
    return {name.strip(): [cell.strip() for cell in cells] for name, *cells in rows}


def save_small_network(folder, loudness=1, version=1):
    """Returns a forward pass in doubles, which gives each test position's squared error."""
    random = numpy.random.default_rng(1)
    inputs = random.normal(size=(3, 5, 6)).astype("float32")
    subsets = random.random((3, 5, 5)).argsort()[..., :3]
    phi, query, key, value = (random.normal(size=(rows, 6)) / 2 for rows in (6, 6, 6, 2))
    bias = loudness * random.normal(size=6)
    weights = {"phi.weight": phi, "phi.bias": bias, "query.weight": query, "key.weight": key}
    weights["value.weight"] = value
    numpy.savez(
        folder / "attention.npz", version=version, inputs=inputs, subsets=subsets, **weights
    )

    def squared_errors(store):
        hidden = numpy.maximum(store(store(inputs) @ store(phi).T + store(bias)), 0)
        scores = hidden @ store(query).T @ (hidden @ store(key).T).transpose(0, 2, 1)
        shares = numpy.exp(scores - scores.max(-1, keepdims=True))
        outputs = store(shares / shares.sum(-1, keepdims=True) @ hidden @ store(value).T)
        means = inputs[numpy.arange(3).reshape(3, 1, 1), subsets, :2].astype(float).mean(2)
        return ((outputs - means) ** 2).sum(-1)

    return squared_errors


@pytest.fixture
def certify(run_python, root):
    return lambda: run_python("-B", root / "examples/training/certify.py", ".")


def test_certified_errors_are_those_of_a_forward_pass_rounded_up(certify, tmp_path):
    squared_errors = save_small_network(tmp_path)
    printed = certify().stdout
    stores = {"exact": lambda x: x, "F=4": lambda x: numpy.round(x.astype(float) * 16) / 16}
    for name, store in stores.items():
        squared = squared_errors(store)
        mean, largest = map(float, table_in(printed)[name][1:])
        assert 0 <= mean - squared.mean() < 1e-4 and 0 <= largest - squared.max() ** 0.5 < 1e-4
    assert "3 test inputs: a sample, and not a proof" in printed


def test_an_overflow_gives_no_error_figure(certify, tmp_path):
    save_small_network(tmp_path, loudness=2000)
    assert table_in(certify().stdout)["e4m3"] == ["8", "overflows on 3 inputs", ""]


def test_a_missing_or_later_file_is_refused(certify, tmp_path):
    missing = certify()
    assert missing.returncode == 2 and "train.py" in missing.stderr
    save_small_network(tmp_path, version=2)
    later = certify()
    assert later.returncode == 2 and "version 2" in later.stderr


@pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["torch", "matplotlib"])), reason="it needs PyTorch"
)
@runs("docs/training.md", "scripts/python")
def test_a_few_steps_of_training(commands, shell, checkout):
    train, certify = commands.splitlines()
    trained = table_in(shell(f"{train} --steps 4 --runs 1 --lstm-width 4", checkout))
    assert list(trained) == ["attention", "MLP", "LSTM"]
    for picture in "curves.png", "maps.png":
        assert (shell.home / "trained" / picture).read_bytes().startswith(b"\x89PNG")
    exact = table_in(shell(f"{certify} --inputs 1", checkout))["exact"]
    assert 0.2 < float(exact[1]) < 0.5  # an output near 0 has a mean squared error near 1/3
