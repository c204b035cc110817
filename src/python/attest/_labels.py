"""Tokens and classes as the user writes them. The library numbers them from 1."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from ._core import InputError
from ._expressions import Expr, Real
from ._numbers import plain, whole
from ._words import Word, lookup

Label: TypeAlias = Any
"""An int or a str."""

_MOST_LABELS = 10_000_000


class Labels:
    def __init__(self, kind: str, given: int | Iterable[Label]) -> None:
        self._kind = kind
        given = plain(given)
        if isinstance(given, (set, frozenset)):
            raise TypeError(f"a set has no order; list each {kind}, as sorted() does")
        if not isinstance(given, Iterable):
            given = range(1, whole("count", given, 1, _MOST_LABELS) + 1)
        self.labels: list[Label] = [plain(label) for label in given]
        self._are_numbers = all(type(label) is int for label in self.labels)
        if not self._are_numbers and not all(isinstance(label, str) for label in self.labels):
            raise InputError(f"each {kind} must be an int, or else each a str; respell them")
        self._numbers = {label: number for number, label in enumerate(self.labels, 1)}
        if not self.labels or len(self._numbers) != len(self.labels):
            raise InputError(f"give at least one {kind}, and list each once")
        self._count_from_one = all(label == number for label, number in self._numbers.items())

    def __contains__(self, label: object) -> bool:
        return isinstance(label, (int, str)) and label in self._numbers

    def names(self) -> list[str]:
        return [] if self._count_from_one else [str(label) for label in self.labels]

    def named(self, name: int | str) -> Label:
        return int(name) if self._are_numbers else name

    def number(self, label: Label) -> int:
        try:
            return self._numbers[plain(label)]
        except (KeyError, TypeError):
            shown = ", ".join(map(repr, self.labels[:8])) + (", …" if len(self.labels) > 8 else "")
            raise InputError(f"{label!r} is no {self._kind}; use one of {shown}") from None

    def spell(self, numbers: Iterable[int]) -> tuple[Label, ...]:
        return tuple(self.labels[number - 1] for number in numbers)

    def value_of_number(self, number: Expr) -> Expr | Word:
        if not self._are_numbers:
            return Word(self.labels, number)
        return number if self._count_from_one else lookup(number, dict(enumerate(self.labels, 1)))

    def number_of_value(self, value: Real | Word | str) -> Real:
        if isinstance(value, str):
            return self.number(value)
        if isinstance(value, Word) == self._are_numbers:
            raise TypeError(
                f"each {self._kind} is like {self.labels[0]!r}; choose one with attest.select"
            )
        if isinstance(value, Word):
            return value._place_in(self.labels)
        return value if self._count_from_one else lookup(value, self._numbers)
