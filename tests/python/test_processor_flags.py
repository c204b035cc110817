"""A float means the same, whatever the host has told the processor."""

import ctypes
import ctypes.util
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy
import pytest

import attest

# Where glibc's fenv_t keeps the control word, its bits that flush, and those that round upward.
CONTROL = {"x86_64": (7, 0x8040, 0x4000), "aarch64": (0, 1 << 24, 1 << 22)}
pytestmark = pytest.mark.skipif(platform.machine() not in CONTROL, reason="unknown processor")

TINY = [
    (2.0**-1070, -1070),
    (numpy.float64(2.0**-1070), -1070),
    (numpy.float32(2.0**-140), -140),
    (numpy.float16(2.0**-20), -20),
]


@contextmanager
def flushing() -> Iterator[None]:
    """As torch.set_flush_denormal(True) does, and it rounds upward too."""
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    saved, changed = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    libm.fegetenv(saved)
    libm.fegetenv(changed)
    word, flush, upward = CONTROL[platform.machine()]
    changed[word] |= flush | upward
    libm.fesetenv(changed)
    try:
        yield
        assert TINY[0][0] == 0, "the host's flags are as it set them"
    finally:
        libm.fesetenv(saved)


def claim_of(value_map: Any, wanted: Any) -> attest.Claim:
    layer = attest.Attention(attest.Head([[0]], [[0]], value_map))
    return attest.Claim(attest.Model(1, [[1]], [layer]), attest.Task(1, lambda x: [wanted]))


MAPS: dict[str, Callable[[Any], Any]] = {
    "list": lambda tiny: [[tiny]],
    "array": lambda tiny: numpy.array([[tiny]]),
    "factor": lambda tiny: lambda x: [tiny * x[0]],
    "product": lambda tiny: lambda x: numpy.array([[tiny]]) @ numpy.array(x),
    "sum": lambda tiny: [[tiny + attest.Expr(0)]],
    "array sum": lambda tiny: numpy.array([[tiny]]) + attest.Expr(0),
}


@pytest.mark.parametrize("form", MAPS)
@pytest.mark.parametrize("tiny, exponent", TINY)
def test_a_tiny_weight_is_read_exactly(form: str, tiny: Any, exponent: int) -> None:
    with flushing():
        value_map = MAPS[form](tiny)
        assert attest.check(claim_of(value_map, Fraction(2) ** exponent)).verdict == "certified"
        assert attest.check(claim_of(value_map, 0)).verdict == "refuted"


@pytest.mark.parametrize("tiny, exponent", TINY)
def test_a_tiny_answer_or_parameter_is_read_exactly(tiny: Any, exponent: int) -> None:
    usual = repr(attest.build("match2", c=tiny))
    with flushing():
        assert attest.check(claim_of([[Fraction(2) ** exponent]], tiny)).verdict == "certified"
        assert repr(attest.build("match2", c=tiny)) == usual


def test_a_tiny_number_compares_exactly() -> None:
    tiny: Any = TINY[2][0]
    with flushing():
        assert attest.check(claim_of([[tiny > attest.Expr(0)]], 1)).verdict == "certified"


@pytest.mark.parametrize("tiny, exponent", TINY)
def test_the_importer_keeps_tiny_weights(tiny: Any, exponent: int, tmp_path: Path) -> None:
    def saved(weight: Any) -> str:
        state = {
            "embed.W_E": numpy.array([[weight]]),
            "pos_embed.W_pos": [[weight]],
            "unembed.W_U": numpy.array([[weight, weight]]),
        }
        claim = attest.Claim(attest.from_transformer_lens(state), attest.Task(1, lambda x: [0]))
        attest.save(claim, tmp_path / "m.json")
        return (tmp_path / "m.json").read_text()

    with flushing():
        assert saved(tiny) == saved(Fraction(2) ** exponent)
