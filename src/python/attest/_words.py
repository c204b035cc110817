"""Expressions whose value is a str: a token or a class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, overload

from ._core import InputError
from ._expressions import Expr, Real, apply, lookup_number


class Word:
    """One of `choices`. It can be compared, selected and looked up, and is never a number."""

    def __init__(self, choices: Sequence[str], number: Real) -> None:
        self._choices = list(choices)
        self._number = Expr(number)  # its place in choices, from 1

    def _place_in(self, choices: Sequence[str]) -> Expr:
        """From 1. It has no value where the word is not among them."""
        if list(choices[: len(self._choices)]) == self._choices:
            return self._number
        return lookup(self, {word: place for place, word in enumerate(choices, 1)})

    def __eq__(self, other: Word | str) -> Expr:  # type: ignore[override]
        if isinstance(other, str) and other not in self._choices:
            raise InputError(f"{other!r} never occurs here; use one of {self._choices[:8]}")
        _, mine, theirs = _aligned(self, other)
        return mine == theirs

    def __ne__(self, other: Word | str) -> Expr:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> NoReturn:
        raise TypeError("a token has no value yet; compare it with == inside attest.select")

    def __repr__(self) -> str:
        return "a token that is a str"


def _word_of(value: Word | Real | str) -> Word:
    if isinstance(value, str):
        return Word([value], 1)
    if not isinstance(value, Word):
        raise TypeError(f"{value!r} stands beside a str; use strs on both sides, or attest.lookup")
    return value


def _aligned(*values: Word | Real | str) -> tuple[list[str], Expr, Expr]:
    first, second = map(_word_of, values)
    choices = list(dict.fromkeys(first._choices + second._choices))
    return choices, first._place_in(choices), second._place_in(choices)


@overload
def select(condition: Real, if_true: Real, if_false: Real) -> Expr:
    ...


@overload
def select(condition: Real, if_true: Word | str, if_false: Word | str) -> Word:
    ...


def select(condition: Real, if_true: Any, if_false: Any) -> Expr | Word:
    """Only the branch that is taken can divide by zero or miss a look-up."""
    if not isinstance(if_true, (Word, str)):
        return apply("select", condition, if_true, if_false)
    choices, first, second = _aligned(if_true, if_false)
    return Word(choices, apply("select", condition, first, second))


def lookup(key: Real | Word, table: Mapping[Any, Real]) -> Expr:
    """A key that is not in the table refutes the claim."""
    if not isinstance(key, Word):
        return lookup_number(key, table)
    listed = {place: table[word] for place, word in enumerate(key._choices, 1) if word in table}
    return lookup_number(key._number, listed)
