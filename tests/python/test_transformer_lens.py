import itertools
from types import SimpleNamespace

import numpy
import pytest

import attest

VOCABULARY, LENGTH, WIDTH, HEADS, HEAD_WIDTH, HIDDEN = 4, 3, 5, 2, 3, 7


def random_state(seed, blocks, mlp):
    shapes = {
        "embed.W_E": (VOCABULARY, WIDTH),
        "pos_embed.W_pos": (LENGTH, WIDTH),
        "unembed.W_U": (WIDTH, VOCABULARY),
        "unembed.b_U": (VOCABULARY,),
    }
    for index in range(blocks):
        block = {"attn.W_O": (HEADS, HEAD_WIDTH, WIDTH), "attn.b_O": (WIDTH,)}
        for letter in "QKV":
            block[f"attn.W_{letter}"] = (HEADS, WIDTH, HEAD_WIDTH)
            block[f"attn.b_{letter}"] = (HEADS, HEAD_WIDTH)
        if mlp:
            block |= {"mlp.W_in": (WIDTH, HIDDEN), "mlp.b_in": (HIDDEN,)}
            block |= {"mlp.W_out": (HIDDEN, WIDTH), "mlp.b_out": (WIDTH,)}
        shapes |= {f"blocks.{index}.{name}": shape for name, shape in block.items()}
    numbers = numpy.random.RandomState(seed)
    return {name: numbers.randn(*shape).astype("float32") * 0.6 for name, shape in shapes.items()}


def float_logits(state, tokens, causal=True, divisor=HEAD_WIDTH**0.5):
    x = (state["embed.W_E"].astype(float)[list(tokens)] + state["pos_embed.W_pos"])[: len(tokens)]
    for index in itertools.takewhile(lambda i: f"blocks.{i}.attn.W_Q" in state, itertools.count()):
        w = {name.split(".")[-1]: v for name, v in state.items() if f"blocks.{index}." in name}
        q, k, v = (x @ w[f"W_{letter}"] + w[f"b_{letter}"][:, None] for letter in "QKV")
        weights = numpy.exp(q @ k.transpose(0, 2, 1) / divisor)
        weights = numpy.tril(weights) if causal else weights
        x = x + (weights / weights.sum(2, keepdims=True) @ v @ w["W_O"]).sum(0) + w["b_O"]
        if "W_in" in w:
            x = x + numpy.maximum(x @ w["W_in"] + w["b_in"], 0) @ w["W_out"] + w["b_out"]
    return x @ state["unembed.W_U"] + state["unembed.b_U"]


def imitates(state, config, **float_settings):
    task = attest.Task(LENGTH, lambda x: float_logits(state, x, **float_settings).argmax(1))
    return attest.check(attest.Claim(attest.from_transformer_lens(state, config), task))


@pytest.mark.parametrize("blocks, mlp", [(0, False), (1, False), (2, False), (1, True), (2, True)])
def test_the_import_computes_what_floats_compute(blocks, mlp):
    for seed in range(3):
        assert imitates(random_state(seed, blocks, mlp), {"act_fn": "relu"})


def test_the_config_sets_the_mask_and_the_scale():
    state = random_state(0, 2, False)
    for config, settings in [
        (
            SimpleNamespace(normalization_type=None, attention_dir="bidirectional"),
            {"causal": False},
        ),
        ({"use_attn_scale": False}, {"divisor": 1}),
        ({"attn_scale": 8.0}, {"divisor": 8}),
    ]:
        assert imitates(state, config, **settings)
        assert imitates(state, None, **settings).verdict == "refuted"


def test_buffers_and_missing_biases_are_harmless():
    state = random_state(0, 1, False)
    state["blocks.0.attn.b_V"] *= 0
    task = attest.Task(LENGTH, lambda x: float_logits(state, x).argmax(1))
    saved = {name: value.tolist() for name, value in state.items() if "b_V" not in name}
    saved["blocks.0.attn.mask"] = numpy.tri(LENGTH, dtype=bool)
    saved["blocks.0.attn.IGNORE"] = numpy.array(-numpy.inf)
    assert attest.check(attest.Claim(attest.from_transformer_lens(saved), task))


@pytest.mark.parametrize("name", ["attn.W_O", "mlp.W_in", "mlp.W_out", "unembed.W_U"])
def test_every_trained_weight_is_a_stored_number(name):
    state = random_state(0, 1, True)
    state[name if name in state else f"blocks.0.{name}"].flat[0] = 1000
    model = attest.from_transformer_lens(state, {"act_fn": "relu"})
    result = attest.check(attest.Claim(model, attest.Task(1, lambda x: [None])), format="e4m3")
    assert result.counterexample.fault.startswith("a weight")


@pytest.mark.parametrize(
    "change, config, message",
    [
        ({"blocks.0.ln1.w": [1]}, {}, "blocks.0.ln1.w: attest does not model LayerNorm"),
        ({"ln_final.b": [1]}, {}, "ln_final.b: attest does not model LayerNorm"),
        ({"blocks.0.attn.rotary_sin": [1]}, {}, "rotary"),
        ({"blocks.0.mlp.W_gate": [1]}, {}, "gated"),
        ({"blocks.2.attn.W_Q": [1]}, {}, "blocks.2.attn.W_Q: attest does not model"),
        ({"blocks.0.attn.mask": numpy.eye(3, dtype=bool)}, {}, "only the causal mask"),
        ({"unembed.W_U": numpy.ones((4, 5))}, {}, r"unembed.W_U has the shape \[4, 5\]"),
        ({"unembed.b_U": numpy.full(4, numpy.nan)}, {}, "unembed.b_U holds nan"),
        ({}, {"normalization_type": "LNPre"}, "LayerNorm"),
        ({}, {"positional_embedding_type": "shortformer"}, "shortformer"),
        ({}, {"normalisation_type": "LN"}, "give config=model.cfg"),
        ({}, {"n_layers": 2}, "n_layers: the weights show 1"),
        ({"blocks.0.attn.IGNORE": -1}, {}, "masks fully"),
        ({}, {"act_fn": "gelu"}, "gelu"),
        ({}, {"act_fn": None}, "do not show an MLP's activation"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(change, config, message):
    with pytest.raises(attest.InputError, match=message):
        attest.from_transformer_lens(random_state(0, 1, True) | change, {"act_fn": "relu"} | config)
