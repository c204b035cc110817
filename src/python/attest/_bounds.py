"""Lower bounds, and the adversaries that come from them."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any

from . import _core
from ._claims import Construction, require_construction
from ._jobs import as_typed
from ._labels import Label
from ._numbers import as_list, exact_list
from ._results import _Report, _Verdict, averaging_input, long_fraction
from ._settings import format_of, split_settings


class BoundResult(_Verdict):
    """The verdict is about the reduction at this size. The step to the inequality is argued."""

    def __init__(self, report: tuple[str, str]) -> None:
        super().__init__(report)
        self.inequality: str | None = self._fields.get("inequality")
        self.assumptions: list[str] = self._fields.get("assumptions", [])
        figures = self._fields.get("figures", {})
        self.figures: dict[str, int] = {name: int(Decimal(text)) for name, text in figures.items()}


@dataclass(frozen=True, kw_only=True)
class HardInput:
    """Tokens, or for sparse averaging the data and the subset that `position` asks for."""

    position: int
    expected: str | list[Fraction]
    input: tuple[Label, ...] | None = None
    data: tuple[tuple[Fraction, ...], ...] | None = None
    subset: tuple[int, ...] | None = None


def _hard_input(fields: dict[str, Any], model: Construction | None) -> HardInput:
    if "input" in fields:
        tokens = None if model is None else model._tokens
        given = fields["input"] if tokens is None else map(tokens.named, fields["input"])
        return HardInput(
            position=fields["position"], expected=fields["expected"], input=tuple(given)
        )
    expected = list(map(long_fraction, fields["expected"]))
    return HardInput(position=fields["position"], expected=expected, **averaging_input(fields))


class Attack(_Report):
    """True if the adversary found inputs. If it did not, that does not make the model right."""

    def __init__(self, report: tuple[str, str], model: Construction | None) -> None:
        super().__init__(report)
        self.verdict: str = self._fields["verdict"]
        """refuted, or not applicable"""
        self.fails_on_one_of = [
            _hard_input(each, model) for each in self._fields["fails_on_one_of"]
        ]
        """One on which the model fails, or two that it cannot tell apart."""
        self.reason: str = self._fields["reason"]
        error = self._fields.get("error_at_least")
        self.error_at_least: Fraction | None = error and long_fraction(error)
        """For sparse averaging: how far off the model is."""

    def __bool__(self) -> bool:
        return bool(self.fails_on_one_of)


def _run(
    attacks: bool,
    name: str,
    matrix: Any,
    model: Construction | None,
    stored_as: _core.Format | None,
    keywords: dict[str, Any],
) -> tuple[str, str]:
    settings, given = split_settings(keywords)
    if matrix is not None and not isinstance(matrix, (str, PathLike)):
        matrix = [exact_list(row) for row in as_list(matrix)]
    calls_python = model is not None and require_construction(model)._calls_python
    return _core.bound(
        settings.options(calls_python),
        attacks,
        name,
        [(parameter, as_typed(value)) for parameter, value in given.items()],
        matrix,
        None if model is None else model._lowered,
        stored_as,
        None if model is None else model._format,
    )


def bound(
    name: str,
    /,
    *,
    model: Construction | None = None,
    frac: int | None = None,
    format: str | None = None,
    **parameters: Any,
) -> BoundResult:
    """Checks a reduction on every instance, as in bound("qsa-width", N=9, q=3)."""
    return BoundResult(_run(False, name, None, model, format_of(frac, format), parameters))


def attack(
    name: str,
    matrix: Any = None,
    /,
    *,
    model: Construction | None = None,
    frac: int | None = None,
    format: str | None = None,
    **parameters: Any,
) -> Attack:
    """Runs a bound's adversary, as in attack("qsa-mlp", weights, q=2).

    `matrix` is an array, a list of rows or the path of a CSV file. A format rounds it first.
    """
    return Attack(_run(True, name, matrix, model, format_of(frac, format), parameters), model)
