from fractions import Fraction

import numpy
import pytest

import attest


def test_a_bound():
    result = attest.bound("qsa-width", N=9, q=3)
    assert result and result.figures == {"subsets": 56, "least_bits": 6}
    assert result.to_dict()["instances"] == "64"
    assert not attest.bound("cycle5", N=65)


def test_a_float_matrix_is_attacked_exactly(tmp_path):
    weights = numpy.random.RandomState(0).randn(11, 12).astype("float32")
    attack = attest.attack("qsa-mlp", weights, q=3, d=2)
    assert attack and attack.error_at_least > Fraction(1, 6)
    for found in attack.fails_on_one_of:
        flat = [entry for vector in found.data for entry in vector]
        for row in weights.tolist():
            assert sum(Fraction(weight) * entry for weight, entry in zip(row, flat)) == 0
    assert attack.fails_on_one_of[0].expected == [
        -entry for entry in attack.fails_on_one_of[1].expected
    ]

    numpy.savetxt(tmp_path / "w.csv", numpy.eye(4), delimiter=",")
    large_enough = attest.attack("qsa-mlp", tmp_path / "w.csv", q=2)
    assert not large_enough and "does not apply" in str(large_enough)


def test_the_other_adversaries():
    assert attest.attack("qsa-width", [0.1, 0.2, 0.9], N=4, q=1, frac=1).error_at_least == 1
    assert attest.attack("qsa-rnn", [[0, 1], [1, 0]], N=5).error_at_least == 1
    keys = [[j] for j in range(3)]
    unit = attest.AveragingUnit(keys, 1, lambda subset: [subset[0] - 2], Fraction(9, 10))
    (found,) = attest.attack("qsa-geometry", model=unit).fails_on_one_of
    error = attest.evaluate(unit, [found.subset], data=found.data).to_dict()["error"][0]
    assert found.subset == (2,) and Fraction(error["lower"]) > Fraction(9, 10)
    with pytest.raises(attest.InputError, match="nothing to attack"):
        attest.attack("qsa-mlp")


def test_bounds_on_ones_own_task():
    thirds = attest.Automaton(0, lambda count, bit: (count + bit) % 6, lambda count: count % 3 == 0)
    claim = attest.Claim(attest.Model([0, 1], [[0], [1]], []), attest.Task(None, thirds))
    assert attest.bound("recurrent-states", model=claim).figures["states"] == 3
    assert attest.bound("attention-window", model=claim, N=5).figures["least_window"] == 5
    (wrong,) = attest.attack(
        "recurrent-states", [[0, 1, 1], [1, 0, 0]], model=claim
    ).fails_on_one_of
    assert (sum(wrong.input) % 2 == 0) != (sum(wrong.input) % 3 == 0)
    first, second = attest.attack("attention-window", model=claim, N=4, w=3).fails_on_one_of
    assert first.input[1:] == second.input[1:] and first.expected != second.expected
