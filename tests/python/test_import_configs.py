import collections
import dataclasses
import itertools
from types import SimpleNamespace

import numpy
import pytest
import trained_reference as reference
from test_import import TOKENS, assert_computes
from trained_reference import CONTEXT, WIDTH, plain_lens

import attest


def without(config, name):
    return {key: value for key, value in config.items() if key != name}


@pytest.mark.parametrize(
    "family, name",
    [
        *(("plain_lens", name) for name in ["normalization_type", "attention_dir", "act_fn"]),
        ("plain_lens", "positional_embedding_type"),
        *(("older", name) for name in ["act_fn", "attention_dir"]),
        *(("mingpt", name) for name in ["n_head", "activation_function", "layer_norm_epsilon"]),
        ("gpt2", "model_type"),
        ("llama", "model_type"),
        *(("tracr", name) for name in ["causal", "num_heads", "output_coordinates"]),
    ],
)
def test_what_weights_cannot_show_is_asked_for(family, name):
    state, config, _ = getattr(reference, family)(0)
    with pytest.raises(attest.InputError, match=f"lacks {name},"):
        attest.import_model(state, without(config, name))


@pytest.mark.parametrize(
    "family, change, message",
    [
        ("plain_lens", {"attention_direction": "bidirectional"}, "did you mean attention_dir"),
        ("plain_lens", {"normalisation_type": "LN"}, "did you mean normalization_type"),
        ("plain_lens", {"layer_norm_eps": 0.1}, "did you mean eps"),
        ("plain_lens", {"Parallel-Attn-MLP": True}, "did you mean parallel_attn_mlp"),
        ("plain_lens", {"attention_dir": "casual"}, "attention_dir: .*'casual'"),
        ("plain_lens", {"act_fn": "xielu"}, "act_fn: .*xielu"),
        ("plain_lens", {"use_attn_scale": "false"}, "use_attn_scale .* true or false"),
        ("plain_lens", {"attn_scale": float("nan")}, "attn_scale .* a number"),
        ("plain_lens", {"num_experts": 4}, "mixture of experts"),
        ("plain_lens", {"use_yarn_rope": True}, "YaRN"),
        ("plain_lens", {"rotary_scaling_factor": 8.0}, "scaled rotary"),
        ("plain_lens", {"original_architecture": "Olmo2ForCausalLM"}, "OLMo"),
        ("plain_lens", {"positional_embedding_type": "relative_positional_bias"}, "relative"),
        ("plain_lens", {"normalization_type": "LN"}, "blocks.0.ln1.w is missing"),
        ("plain_lens", {"positional_embedding_type": "rotary"}, "pos_embed.W_pos"),
        ("plain_lens", {"gated_mlp": True}, "gated_mlp: the weights show False"),
        ("plain_lens", {"n_layers": 3}, "n_layers: the weights show 1"),
        ("plain_lens", {"use_local_attn": True, "attn_types": None}, "attn_types"),
        ("older", {"attn_coef": 0.5}, "did you mean attn_coeff"),
        ("older", {"attn_coeff": 0.5, "attention_dir": "causal"}, "attn_coeff"),
        ("older", {"use_ln": True}, "lacks normalization_type"),
        ("older", {"act_type": "other"}, "act_fn and act_type"),
        ("gpt2", {"add_cross_attention": True}, "cross-attention"),
        ("gpt2", {"architectures": ["GPT2DoubleHeadsModel"]}, "GPT2DoubleHeadsModel"),
        ("gpt2", {"n_head": 4}, "n_head: 4 heads"),
        ("gpt2", {"act_fn": "silu"}, "did you mean activation_function"),
        ("mingpt", {"model_type": "gpt_bigcode"}, "gpt_bigcode"),
        ("llama", {"model_type": "gemma"}, "gemma"),
        ("llama", {"rope_scaling": {"rope_type": "llama3", "factor": 8}}, "scaled rotary.*llama3"),
        ("llama", {"rope_scaling": {"type": "linear", "factor": 8}}, "scaled rotary.*linear"),
        ("llama", {"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ("llama", {"auto_map": {"AutoModel": "own.Model"}}, "code of its own"),
        ("llama", {"quantization_config": {"bits": 4}}, "integer weights"),
        ("llama", {"is_causal": False}, "lacks attention_dir"),
        ("llama", {"rms_norm_epsilon": 0.5}, "did you mean rms_norm_eps"),
        ("llama", {"head_dim": 6}, "q_proj.weight has the shape"),
        ("gpt2", {"n_head": None}, "n_head is None"),
        ("llama", {"num_attention_heads": None}, "num_attention_heads is None"),
        ("tracr", {"layer_norm": True}, "layer_norm"),
        ("tracr", {"output_coordinates": [WIDTH]}, "output_coordinates"),
    ],
)
def test_a_setting_is_refused_by_name(family, change, message):
    state, config, _ = getattr(reference, family)(0)
    with pytest.raises(attest.InputError, match=message) as refusal:
        attest.import_model(state, config | change)
    assert "train " not in str(refusal.value)


@pytest.mark.parametrize(
    "family, name, wrong, right",
    [
        ("gpt2", "num_heads", 6, 2),
        ("gpt2", "causal", False, True),
        ("gpt2", "bidirectional", True, False),
        ("gpt2", "attn_scale", 2, -1),
        ("gpt2", "attn_coeff", 0, 1),
        ("gpt2", "normalization_type", "RMS", "ln"),
        ("gpt2", "normalization_type", None, "LN"),
        ("gpt2", "rope_theta", 10000, None),
        ("mingpt", "parallel_attn_mlp", True, False),
        ("mingpt", "sliding_window", 2, None),
        ("llama", "n_heads", 2, 4),
        ("llama", "rotary_adjacent_pairs", True, False),
        ("llama", "rotary_dim", 2, 4),
        ("llama", "use_attn_scale", False, True),
        ("llama", "output_logits_soft_cap", 2, -1),
        ("plain_lens", "causal", False, True),
        ("plain_lens", "layer_norm", True, False),
        ("older", "num_attention_heads", 1, 2),
        ("tracr", "attention_dir", "causal", "bidirectional"),
    ],
)
def test_a_setting_of_another_family_must_agree(family, name, wrong, right):
    state, config, forward = getattr(reference, family)(0)
    with pytest.raises(attest.InputError, match=f"{name} is {wrong!r} in the config"):
        attest.import_model(state, config | {name: wrong})
    model = attest.import_model(state, config | {name: right, "dropout": 0.1})
    assert_computes(model, forward(state, TOKENS))


def blended():
    """Its config lacks attn_coeff, which is 0."""
    found = next(each for each in map(reference.older, range(50)) if each[1]["attn_coeff"] == 0)
    state, config, forward = found
    return state, without(config, "attn_coeff"), forward(state, TOKENS)


@pytest.mark.parametrize(
    "beside",
    [
        {"config": '\ufeff{"attn_coeff": 0}'},
        {"config": collections.namedtuple("Config", "attn_coeff")(0)},
        {"config": dataclasses.make_dataclass("Config", ["attn_coeff"], slots=True)(0)},
        {"cfg": None, "config": {"attn_coeff": 0}},
        {"model_config": {"d_model": WIDTH, "lr": 1}, "config": {"attn_coeff": 0, "lr": 2}},
        {"cfg": {"attn_coeff": 0}, "config": "small.yaml", "args": {"attn_coeff": 0.0}},
    ],
)
def test_a_config_beside_the_weights_is_read(beside):
    state, config, wanted = blended()
    assert_computes(attest.import_model({"model": state} | beside, config), wanted)


@pytest.mark.parametrize(
    "beside",
    [
        {"attn_coeff": 0.5},
        {"args": {"attn_coeff": 0.5}},
        {"args": SimpleNamespace(attn_coeff=0.5)},
        {"args": '{"attn_coeff": 0.5}'},
        {"config": {"model": {"attn_coeff": 0.5}}},
        {"model_args": {"attn_coeff": 0}, "config": {"attn_coeff": 0.5}},
    ],
)
def test_a_setting_that_is_not_read_is_refused_until_it_is_given(beside):
    state, config, wanted = blended()
    saved = {"model": state} | beside
    with pytest.raises(attest.InputError, match="attn_coeff is 0.5 in .*own attn_coeff in config="):
        attest.import_model(saved, config)
    assert_computes(attest.import_model(saved, config | {"attn_coeff": 0}), wanted)


@pytest.mark.parametrize(
    "saved, message", [("attn_coeff: 0", "cannot be read as JSON"), (numpy.ones(2), "is a ndarray")]
)
def test_a_config_that_cannot_be_read_is_refused(saved, message):
    state, config, _ = blended()
    with pytest.raises(attest.InputError, match=rf"\['config'\] {message}"):
        attest.import_model({"model": state, "config": saved}, config)


def test_the_eps_of_an_optimizer_is_unrelated():
    state, config, forward = reference.gpt2(0)
    saved = {"model": state, "config": config | {"optimizer": {"eps": 1e-8}}}
    saved["args"] = SimpleNamespace(lr=1, num_heads=config["n_head"])
    saved["args"].itself = saved["args"]
    assert_computes(attest.import_model(saved), forward(state, TOKENS))


def test_a_config_in_a_file_or_next_to_it(tmp_path):
    state, config, wanted = blended()
    numpy.savez(tmp_path / "with.npz", **state, config='{"attn_coeff": 0}')
    numpy.savez(tmp_path / "without.npz", **state)
    (tmp_path / "config.json").write_text('{"attn_coeff": 0}')
    assert_computes(attest.import_model(tmp_path / "with.npz", config), wanted)
    with pytest.raises(attest.InputError, match="attn_coeff is 0 in .*config.json"):
        attest.import_model(tmp_path / "without.npz", config)


@pytest.mark.parametrize("saved, window", itertools.product([1, 2, CONTEXT], [None, 1, 2]))
def test_a_saved_mask_must_have_the_window_of_its_layer(saved, window):
    state, config, forward = plain_lens(
        use_local_attn=bool(window), attn_types=["local"], window_size=window
    )
    mask = numpy.tri(CONTEXT) - numpy.tri(CONTEXT, k=-saved)
    masked = state | {"blocks.0.attn.mask": mask}
    if saved == (window or CONTEXT):
        assert_computes(attest.import_model(masked, config), forward(state, TOKENS))
    else:
        with pytest.raises(attest.InputError, match="blocks.0.attn.mask .* window_size"):
            attest.import_model(masked, config)


def test_saved_buffers_must_fit_the_config():
    state, config, forward = plain_lens(positional_embedding_type="rotary", rotary_dim=4)
    config |= {"rotary_base": 100}
    angles = numpy.outer(range(CONTEXT), [1, 0.1, 1, 0.1])
    state |= {"blocks.0.attn.rotary_sin": numpy.sin(angles).astype("float16")}
    state |= {"blocks.0.attn.rotary_cos": numpy.cos(angles).astype("float32")}
    assert_computes(attest.import_model(state, config), forward(state, TOKENS))
    with pytest.raises(attest.InputError, match="rotary_sin does not fit .* rotary_base"):
        attest.import_model(state, without(config, "rotary_base"))

    band = {"blocks.0.attn.mask": numpy.eye(CONTEXT, dtype=bool)}
    with pytest.raises(attest.InputError, match="hides earlier positions; give use_local_attn"):
        attest.import_model(state | band, without(config, "use_local_attn"))

    state, config, forward = reference.mingpt(0)
    state["transformer.h.0.attn.bias"] = numpy.ones((1, 1, CONTEXT, CONTEXT))
    with pytest.raises(attest.InputError, match="not the causal mask; give attention_dir"):
        attest.import_model(state, config)
    model = attest.import_model(state, config | {"attention_dir": "causal"})
    assert_computes(model, forward(state, TOKENS))


def test_tied_embeddings_that_differ_are_refused():
    state, config, _ = reference.gpt2(0)
    state["lm_head.weight"] = state["transformer.wte.weight"] + 1
    with pytest.raises(attest.InputError, match="tie_word_embeddings: lm_head.weight differs"):
        attest.import_model(state, config | {"tie_word_embeddings": True})
