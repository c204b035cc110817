from fractions import Fraction
from types import SimpleNamespace

import numpy
import pytest
import trained_reference as reference
from test_import import FAMILIES, TOKENS, assert_computes
from test_processor_flags import flushing
from test_processor_flags import pytestmark as on_a_known_processor
from trained_reference import plain_lens

import attest


def rounded(tensor, bits, within):
    unit = abs(tensor.astype(float)).max(within, keepdims=True) / (2 ** (bits - 1) - 1)
    return numpy.round(tensor / unit) * unit


@pytest.mark.parametrize("family", FAMILIES)
def test_weight_bits_rounds_each_tensor_of_two_or_more_dimensions(family):
    state, config, forward = getattr(reference, family)(3)
    coarse = {k: rounded(v, 4, None) if v.ndim > 1 else v for k, v in state.items()}
    assert_computes(attest.import_model(state, config, weight_bits=4), forward(coarse, TOKENS))


def test_per_row_rounds_each_output_alone():
    state, config, forward = plain_lens()
    inputs = {"W_E": 1, "W_pos": 1, "W_Q": 1, "W_K": 1, "W_V": 1, "W_O": (0, 1)}
    coarse = {
        name: rounded(each, 3, inputs.get(name.split(".")[-1], 0)) if ".W_" in name else each
        for name, each in state.items()
    }
    model = attest.import_model(state, config, weight_bits=3, per="row")
    assert_computes(model, forward(coarse, TOKENS))


def one_layer(embedding, unembedding):
    state = {"embed.W_E": embedding, "unembed.W_U": unembedding}
    config = dict(n_layers=0, d_model=len(unembedding), normalization_type=None)
    return state, config | dict(attention_dir="causal", positional_embedding_type="rotary")


@on_a_known_processor
def test_a_host_that_flushes_tiny_numbers_loses_no_weight():
    source = one_layer([[1]], numpy.array([[2.0**-140, 0]], "float32"))
    for bits in None, 4:
        with flushing():
            model = attest.import_model(*source, weight_bits=bits)
            assert attest.check(attest.Claim(model, attest.Task(1, lambda x: [0])))


def test_weight_bits_decides_ties_exactly():
    sixth = 1 / 6  # a little less than 1/6, though three times it is 0.5 in floats
    weights = [1, sixth, numpy.nextafter(sixth, 1), 0.5, -0.5, 5 / 6]
    for top, row, wanted in (1, weights, [3, 0, 1, 2, -2, 3]), (6, [6, 1, 3, 5], [3, 0, 2, 2]):
        model = attest.import_model(*one_layer([[1]], [row]), weight_bits=3, readout="value")
        answer = [Fraction(top * each, 3) for each in wanted]
        assert attest.check(attest.Claim(model, attest.Task(1, lambda x: [answer])))


def test_least_weight_bits_shows_that_more_can_be_worse():
    """The first logit wins only where it rounds above all the others."""
    task = attest.Task(1, lambda x: [0])
    source = one_layer([[1]], [[0.6, 0.49, 0.55, -1]])
    found = attest.least_weight_bits(*source, task=task, up_to=3)
    assert not found and found.verdict == "refuted" and found.least is None
    assert "No least weight_bits" in str(found)

    source = one_layer([[1]], [[0.9, 0.8, -1]])
    found = attest.least_weight_bits(*source, task=task, up_to=5, margin=True)
    assert (found.least, found.passing) == (3, [3, 5])
    assert "it fails again at 4" in str(found) and "Nothing above 5 was tried" in str(found)
    assert found.csv().splitlines()[:2] == [
        "weight bits,verdict,wrong,inputs,least margin",
        "2,refuted,1,1,0",
    ]
    assert str(found.checks[3]).startswith("CERTIFIED  model weight_bits=3 per=tensor")
    assert "| 4 | refuted | 1 | 1 |" in found.markdown() and "4 & refuted & 1" in found.latex()
    assert [row["verdict"] for row in found.to_dict()["checks"]][1:3] == ["certified", "refuted"]


def test_an_undecided_row_leaves_the_least_unknown():
    verdicts = {2: "refuted", 3: "undecided", 4: "certified"}
    checks = {bits: SimpleNamespace(verdict=each) for bits, each in verdicts.items()}
    found = attest.WeightBitsResult(checks, "tensor")
    assert (found.verdict, found.least, found.passing, bool(found)) == (
        "undecided",
        None,
        [4],
        False,
    )
