"""What a model should output. A task's form tells the checker which methods are sound."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from . import _core
from ._core import InputError
from ._expressions import Expr, Real, apply, node_of, nodes_of
from ._labels import Label, Labels
from ._models import required_arguments
from ._numbers import as_list, exact_list, is_list, keep_iterators, plain, whole
from ._words import Word

_Wanted: TypeAlias = list[Fraction] | None

_MOST_STATES = 1_000_000


class Position:
    """One position of the input, as expressions."""

    def __init__(self, tokens: Labels, index: int) -> None:
        self._tokens = tokens
        self.token: Any = tokens.value_of_number(apply("token_at", index))
        """An Expr if tokens are ints. A str can be compared with ==, selected and looked up."""
        self.position: Expr = apply("position_at", index)

    def __eq__(self, other: object) -> bool:
        raise TypeError("compare its .token or its .position")


class Row(Position):
    """The position whose output is asked for, and the input around it."""

    def at(self, position: int) -> Position:
        """Positions count from 1."""
        _require_constant(position)
        return Position(self._tokens, whole("position", position, 1))

    def count(self, token: Label) -> Expr:
        _require_constant(token)
        return apply("count_of", self._tokens.number(token))


def _require_constant(argument: object) -> None:
    if isinstance(argument, (Expr, Word)):
        raise TypeError("at() and count() take constants; sum over the cases, or use a function")


def _wanted(answer: Any, classes: Labels | None) -> _Wanted:
    if answer is None:
        return None
    return exact_list(answer) if classes is None else [Fraction(classes.number(answer))]


@dataclass(frozen=True, eq=False)
class Exists:
    """1 if some positions meet the condition, else 0. They may repeat, and be the row's own.

    `Exists(lambda row, other: (row.token + other.token) % 7 == 0)`. A list of conditions means all.
    """

    condition: Callable[..., Any]

    def _lower(self, tokens: Labels, classes: Labels | None) -> _core.Exists:
        if classes is not None:
            raise InputError("Exists wants the number 1 or 0; give the model no classes")
        count = whole("the number of arguments", required_arguments(self.condition), 1)
        positions = [Position(tokens, index) for index in range(count)]
        return _core.Exists(count - 1, nodes_of(self.condition(*positions)))


@dataclass(frozen=True, eq=False)
class Formula:
    """The output as an expression of a Row, wanted where `when` holds.

    `Formula(lambda x: x.count(1) > x.count(0))`
    """

    output: Callable[[Row], Any]
    when: Callable[[Row], Real] | None = None

    def _lower(self, tokens: Labels, classes: Labels | None) -> _core.Formula:
        row = Row(tokens, 0)
        outputs = as_list(self.output(row))
        if classes is not None:
            outputs = [classes.number_of_value(each) for each in outputs]
        return _core.Formula(nodes_of(outputs), node_of(self.when(row) if self.when else 1))


@dataclass(frozen=True, eq=False)
class Automaton:
    """Each position wants `output(state)`, after `state = step(state, token)` has read its token.

    States are any hashable values, of which at most a million may be reached.
    """

    start: Hashable
    step: Callable[[Any, Label], Hashable]
    output: Callable[[Any], Any]

    def _lower(self, tokens: Labels, classes: Labels | None) -> _core.Automaton:
        states = [self.start]
        numbers = {self.start: 0}
        moves: list[list[int]] = []
        while len(moves) < len(states):
            reached = [self.step(states[len(moves)], token) for token in tokens.labels]
            for state in reached:
                if numbers.setdefault(state, len(states)) == len(states):
                    states.append(state)
            moves.append([numbers[state] for state in reached])
            if len(states) > _MOST_STATES:
                raise _core.LimitError(f"the automaton has over {_MOST_STATES} states; bound them")
        outputs = [_wanted(self.output(state), classes) for state in states[1:]]
        returns = any(0 in row for row in moves)  # or else no position is ever in the start state
        first = _wanted(self.output(self.start), classes) if returns else None
        return _core.Automaton(moves, [first, *outputs])


@dataclass(frozen=True, eq=False)
class Task:
    """`length` is N, or None for every length, which needs an Automaton.

    A `rule` that is a plain function takes the input as a tuple. It returns one answer for each
    position, with None where any will do. With `at`, only that position or list of positions is
    asked, from 1, and a function returns just its answer or their answers.

    `allowed` lists the tokens that may occur, or one such list for each position. `promise` is a
    test of the input: a plain function, or a Formula.
    """

    length: int | None
    rule: Exists | Formula | Automaton | Callable[[tuple[Label, ...]], Any]
    _: KW_ONLY
    at: int | Sequence[int] | None = None
    allowed: Iterable[Any] | None = None
    promise: Formula | Callable[[tuple[Label, ...]], bool] | None = None
    symmetric_graph: bool = False

    __post_init__ = keep_iterators

    def _has_functions(self) -> bool:
        return callable(self.rule) or callable(self.promise)

    def _lower(self, tokens: Labels, classes: Labels | None) -> _core.Task:
        asked = [] if self.at is None else [whole("at", each, 1) for each in as_list(self.at)]
        if self.at is not None and (not asked or len(set(asked)) != len(asked)):
            raise InputError("at= lists no position, or one twice; list each once")
        promise = _core.Promise(
            self._allowed(tokens), bool(self.symmetric_graph), *self._tests(tokens)
        )
        if isinstance(self.rule, (Exists, Formula, Automaton)):
            return _core.Task(self.length, self.rule._lower(tokens, classes), asked, promise)
        if not callable(self.rule):
            raise TypeError("a rule is a function, an Exists, a Formula or an Automaton")
        function = self.rule
        is_single = self.at is not None and not is_list(self.at)

        def wanted(numbers: list[int]) -> list[_Wanted]:
            given = tokens.spell(numbers)
            answer = function(given)
            if answer is None:  # a forgotten return must not excuse the model
                raise InputError(f"the task returns None for {given}; leave it out with promise=")
            answers = [answer] if is_single else _as_answers(answer)
            positions = asked or range(1, len(numbers) + 1)
            if len(answers) != len(positions):
                raise InputError(
                    f"the task returns {answer!r} for {given}; return a list of {len(positions)} "
                    "answers, or name one position with at="
                )
            by_position = dict(zip(positions, answers))
            return [_wanted(by_position.get(index + 1), classes) for index in range(len(numbers))]

        return _core.Task(self.length, wanted, asked, promise)

    def _allowed(self, tokens: Labels) -> list[list[int]]:
        if self.allowed is None:
            return []
        if isinstance(self.allowed, Mapping):
            raise TypeError("allowed= is a list of tokens, or a list with one for each position")
        lists = [plain(each) for each in self.allowed]
        if not any(_is_group(each, tokens) for each in lists):
            lists = [lists]
        return [
            [tokens.number(token) for token in (each if _is_group(each, tokens) else [each])]
            for each in lists
        ]

    def _tests(
        self, tokens: Labels
    ) -> tuple[_core.Node | None, Callable[[list[int]], bool] | None]:
        promise = self.promise
        if promise is None:
            return None, None
        if isinstance(promise, Formula):
            if promise.when is not None:
                raise InputError("a promise has no when=; join the conditions with &")
            return node_of(promise.output(Row(tokens, 0))), None
        test = promise

        def passes(numbers: list[int]) -> bool:
            given = tokens.spell(numbers)
            answer = plain(test(given))
            if not isinstance(answer, int):
                raise InputError(
                    f"the promise returns {answer!r} for {given}; return True or False"
                )
            return bool(answer)

        return None, passes


def _is_group(entry: Any, tokens: Labels) -> bool:
    return isinstance(entry, Iterable) and entry not in tokens


def _as_answers(answer: Any) -> list[Any]:
    return list(answer) if isinstance(answer, str) else as_list(answer)
