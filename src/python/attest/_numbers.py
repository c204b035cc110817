"""Python's numbers and arrays, taken exactly."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from fractions import Fraction
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from ._core import InputError, call_with_default_rounding

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


def with_default_rounding(function: Callable[_Given, _Result]) -> Callable[_Given, _Result]:
    """For whatever reads floats. The host may have told the processor to take tiny ones for 0,
    and then even widening or comparing one loses it."""

    @wraps(function)
    def guarded(*arguments: _Given.args, **keywords: _Given.kwargs) -> _Result:
        return call_with_default_rounding(lambda: function(*arguments, **keywords))

    return guarded


def plain(value: Any) -> Any:
    """A NumPy or PyTorch value as Python's own lists and numbers, with nothing rounded."""
    return call_with_default_rounding(value.tolist) if hasattr(value, "tolist") else value


def is_number(value: object) -> bool:
    return hasattr(plain(value), "as_integer_ratio")


def is_list(value: object) -> bool:
    """Whether it is a run of items in an order of its own."""
    value = plain(value)
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping, Set))


def exact(value: Any) -> Fraction:
    """A float is the binary fraction that it holds, so 0.1 is not a tenth."""
    if isinstance(value, Fraction):
        return value
    if not is_number(value):
        mend = "give an int, a Fraction or a float"
        if isinstance(value, str):
            mend += ", or list it in the model's classes="
        elif is_list(value):
            mend = "go entry by entry, or wrap each of a head's several matrices in attest.Affine"
        raise TypeError(f"{value!r} is not a number; {mend}")
    try:
        return Fraction(*call_with_default_rounding(plain(value).as_integer_ratio))
    except (OverflowError, ValueError):
        raise InputError(f"{value!r} is not a real number; give a finite one") from None


def exact_list(values: Any) -> list[Fraction]:
    """A lone number is a list of one."""
    return [exact(each) for each in as_list(values)]


def as_list(values: Any) -> list[Any]:
    values = plain(values)
    return list(values) if is_list(values) else [values]


def keep_iterators(part: object) -> None:
    """A generator would be empty when the part is used a second time."""
    for name, value in vars(part).items():
        if isinstance(value, Iterator):
            object.__setattr__(part, name, tuple(value))


def whole(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    highest = 2**62 if most is None else most
    if not hasattr(value, "__index__") or not least <= operator.index(value) <= highest:
        span = f"from {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name}={value!r} is out of range; give a plain whole number {span}")
    return operator.index(value)
