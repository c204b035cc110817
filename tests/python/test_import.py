import itertools
import json
from fractions import Fraction
from types import SimpleNamespace

import numpy
import pytest
import trained_reference as reference
from trained_reference import CONTEXT, VOCABULARY, WIDTH, logits_of, plain_lens

import attest

TOKENS = [3, 0, 4, 1]
FAMILIES = ["lens", "older", "gpt2", "mingpt", "llama", "tracr"]


def assert_computes(model, wanted):
    numpy.testing.assert_allclose(logits_of(model, TOKENS), wanted, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("family, count", zip(FAMILIES, [60, 10, 10, 4, 16, 2]))
def test_each_family_computes_what_numpy_computes(family, count):
    for seed in range(count):
        state, config, forward = getattr(reference, family)(seed)
        assert_computes(attest.import_model(state, config), forward(state, TOKENS))


@pytest.mark.parametrize("norm", [None, "LN", "RMS"])
def test_a_native_bridge(norm):
    state, config, forward = plain_lens(normalization_type=norm, n_layers=2)
    model = attest.import_model(*reference.as_bridge(state, config))
    assert_computes(model, forward(state, TOKENS))


def tl_parameters(saved):
    """What a bridge's method of that name does to its matrices: it only reshapes them."""
    given = {"embed.W_E": saved["embed.weight"], "pos_embed.W_pos": saved["pos_embed.weight"]}
    for name in "QKV":
        given[f"blocks.0.attn.W_{name}"] = saved[f"blocks.0.attn.{name.lower()}.weight"].reshape(
            2, WIDTH, 3
        )
    given["blocks.0.attn.W_O"] = saved["blocks.0.attn.o.weight"].reshape(2, 3, WIDTH)
    for name in "QKVO":
        bias = saved[f"blocks.0.attn.{name.lower()}.bias"]
        given[f"blocks.0.attn.b_{name}"] = bias if name == "O" else bias.reshape(2, 3)
    for letter, kind in ("W", "weight"), ("b", "bias"):
        for name in "in", "out":
            given[f"blocks.0.mlp.{letter}_{name}"] = saved[f"blocks.0.mlp.{name}.{kind}"]
    return given | {"unembed.W_U": saved["unembed.weight"].T, "unembed.b_U": saved["unembed.bias"]}


@pytest.mark.parametrize("importer", [attest.import_model, attest.from_transformer_lens])
def test_tl_parameters_are_never_taken_for_a_hooked_transformer(importer):
    state, config, forward = plain_lens(d_head=3)
    saved, cfg = reference.as_bridge(state, config)
    assert_computes(importer(tl_parameters(saved), cfg), forward(state, TOKENS))

    state, config, _ = plain_lens(d_head=3, d_mlp=WIDTH)
    saved, cfg = reference.as_bridge(state, config)
    for given, message in [
        (cfg, "do not show their layout"),
        (config, "may be a bridge's tl_parameters"),
        (cfg | {"normalization_type": "LN"}, "leaves out the weights of the norms"),
    ]:
        with pytest.raises(attest.InputError, match=message):
            importer(tl_parameters(saved), given)


def test_a_finite_mask_value_replaces_the_score():
    state, config, forward = plain_lens()
    leaky = state | {"blocks.0.attn.IGNORE": numpy.array(-1.5)}
    assert abs(forward(leaky, TOKENS) - forward(state, TOKENS)).max() > 0.01
    assert_computes(attest.import_model(leaky, config), forward(leaky, TOKENS))
    usual = state | {"blocks.0.attn.IGNORE": numpy.array(-1e5)}
    assert_computes(attest.import_model(usual, config), forward(state, TOKENS))


@pytest.mark.parametrize("family", FAMILIES)
def test_no_tensor_is_dropped_or_made_up(family):
    state, config, _ = getattr(reference, family)(2)
    for name in state:
        with pytest.raises(attest.InputError, match="extra"):
            attest.import_model(state | {f"{name}.extra": numpy.ones(2)}, config)
        if state[name].ndim > 1 and "b_" not in name and "mask" not in name:
            with pytest.raises(attest.InputError):
                attest.import_model({k: v for k, v in state.items() if k != name}, config)


def test_no_number_is_rounded():
    tiny = Fraction(1, 2**1074)
    state = {"embed.W_E": [[1.0]], "pos_embed.W_pos": [[float(tiny)]], "unembed.W_U": [[3.0]]}
    config = dict(n_layers=0, d_model=1, normalization_type=None, attention_dir="causal")
    config["positional_embedding_type"] = "standard"
    model = attest.import_model(state, config, readout="value")
    for wanted, verdict in (3 + 3 * tiny, "certified"), (3, "refuted"):
        claim = attest.Claim(model, attest.Task(1, lambda x: [wanted]))
        assert attest.check(claim).verdict == verdict
    for number in 2**60 + 1, Fraction(1, 3):
        with pytest.raises(attest.InputError, match="unembed.W_U holds a number that is no float"):
            attest.import_model(state | {"unembed.W_U": [[number, 0.5]]}, config)
    with pytest.raises(attest.InputError, match='one logit .* readout="value"'):
        attest.import_model(state, config)


@pytest.mark.parametrize("positions", ["standard", "shortformer", "alibi"])
def test_a_task_may_not_be_longer_than_the_context(positions):
    model = attest.import_model(*plain_lens(positional_embedding_type=positions)[:2])
    with pytest.raises(attest.InputError, match="position"):
        logits_of(model, [0] * (CONTEXT + 1))


def test_wrappers_and_prefixes_are_looked_through():
    state, config, forward = reference.gpt2(1)
    compiled = {f"module._orig_mod.{name}": tensor for name, tensor in state.items()}
    optimizer = {"state": {0: {"exp_avg": numpy.ones(3)}}}
    saved = {"model": compiled, "optimizer": optimizer, "step": 7, "model_args": config}
    saved["config"] = config | {"n_head": 6, "init_from": "resume"}
    assert_computes(attest.import_model(saved), forward(state, TOKENS))
    as_object = SimpleNamespace(**config)
    assert_computes(attest.import_model({"run": {"net": state}}, as_object), forward(state, TOKENS))
    for source, message in [
        ({"model": state, "ema": state}, r"several models, at \['model'\].* and \['ema'\]"),
        (compiled | {"probe.weight": numpy.ones(3)}, "probe.weight: .* outside"),
        ({"encoder.weight": numpy.ones(3)}, "no model was found among .*encoder.weight"),
    ]:
        with pytest.raises(attest.InputError, match=message):
            attest.import_model(source, config)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folder_and_a_file(encoding, tmp_path):
    state, config, forward = reference.older(0)
    numpy.savez(tmp_path / "weights.npz", **state)
    text = json.dumps(config | {"act_fn": "other"}, indent=1).replace("\n", "\r\n")
    (tmp_path / "config.json").write_bytes(text.encode(encoding))
    wanted = forward(state, TOKENS)
    assert_computes(attest.import_model(tmp_path, {"act_fn": config["act_fn"]}), wanted)
    (tmp_path / "own.json").write_text(json.dumps(config))
    assert_computes(attest.import_model(f"{tmp_path}/weights.npz", tmp_path / "own.json"), wanted)


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("weights.npz", "hello", "weights.npz cannot be read"),
        ("weights.npz", "version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        ("config.json", '{"eps": 1,}', "config.json cannot be read as JSON.* line 1"),
        ("config.json", '{"eps": 1, "eps": 2}', "eps has two values"),
        ("config.json", "[]", "no JSON object"),
        ("second.npz", "", "holds second.npz, weights.npz; name one"),
        ("adapter_config.json", "{}", "LoRA"),
    ],
)
def test_a_bad_folder_is_explained(name, content, message, tmp_path):
    numpy.savez(tmp_path / "weights.npz", **reference.older(0)[0])
    (tmp_path / name).write_text(content)
    with pytest.raises(attest.InputError, match=message):
        attest.import_model(tmp_path)


def test_a_pickle_in_an_npz_is_not_loaded(tmp_path):
    numpy.savez(tmp_path / "weights.npz", model=numpy.array({"a": 1}))
    with pytest.raises(attest.InputError, match="pickle"):
        attest.import_model(tmp_path / "weights.npz")


def test_tokens_may_mix_strs_and_ints():
    state, config, forward = reference.tracr(0)
    tokens, classes = [1, 2, 3, "BOS", "pad"], [False, True, 0.5]
    model = attest.import_model(state, config, tokens=tokens, classes=classes)

    def winner(given):
        return classes[forward(state, [tokens.index(each) for each in given])[-1].argmax()]

    allowed = [["BOS"], [1, 2, 3], [1, 2, 3]]
    assert attest.check(attest.Claim(model, attest.Task(3, winner, at=3, allowed=allowed)))
    wrong = attest.Task(3, lambda x: winner(x) is False, at=3, allowed=allowed)
    assert attest.check(attest.Claim(model, wrong)).counterexample.input == ("BOS", 1, 1)
    with pytest.raises(attest.InputError, match="tokens= lists 2 tokens; list all 5"):
        attest.import_model(state, config, tokens="ab")


def test_a_saved_model_gives_the_same_result(tmp_path):
    model = attest.import_model(*reference.llama(1)[:2], weight_bits=5, per="row")
    claim = attest.Claim(model, attest.Task(2, attest.Formula(lambda x: x.token)))
    attest.save(claim, tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["attest_model"] == 2
    before, after = (
        attest.evaluate(each, [1, 4]).to_dict()["values"]
        for each in (claim, attest.load(tmp_path / "model.json"))
    )
    assert before == after


def test_a_check_counts_what_numpy_counts():
    state, config, forward = plain_lens(normalization_type="LN", act_fn="gelu")
    inputs = list(itertools.product(range(VOCABULARY), repeat=2))
    wrong = [x for x in inputs if forward(state, list(x))[-1].argmax() != max(x)]
    claim = attest.Claim(attest.import_model(state, config), attest.Task(2, max, at=2))
    result = attest.check(claim, count=True, failing=25)
    assert 0 < result.failures < 25 and result.failing_inputs == wrong
