"""Models. Each part turns into the library's own once the widths around it are known."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, TypeAlias

from . import _core
from ._expressions import Expr, Real, apply, node_of, nodes_of
from ._labels import Label, Labels
from ._maps import Affine, Coordinates, Map, Vector, lower_map
from ._numbers import as_list, is_list, keep_iterators, whole

Mlp: TypeAlias = Callable[[list[Expr]], Any]
"""From one position's vector to an expression, or to a list of them."""

_MOST_EMBEDDED_VECTORS = 10_000_000


def required_arguments(function: Callable[..., Any]) -> int:
    return sum(
        each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
        for each in inspect.signature(function).parameters.values()
    )


def _one_or_more(maps: Map) -> list[Map]:
    several = isinstance(maps, (list, tuple)) and len(maps) > 0
    if several and all(isinstance(each, Affine) or callable(each) for each in maps):
        return list(maps)
    return [maps]


@dataclass(frozen=True, eq=False)
class Head:
    """For order s above 2, `key` and `value` are lists of s - 1 Affines or functions.

    A `window` is the last so many positions, up to the row's own.
    `age_bias` is added to the scaled score, by the row's
    position minus the key's. `kappa(score, edge)` makes a graph head: `edge(a, b)` is 1 if an edge
    runs between two of the cell's positions, where 0 is the row and 1 to s - 1 are the keys.
    """

    query: Map
    key: Map
    value: Map
    _: KW_ONLY
    scale: Real = 1
    causal: bool = False
    window: int | None = None
    age_bias: Mapping[int, Real] = field(default_factory=dict)
    kappa: Callable[[Expr, Callable[[int, int], Expr]], Real] | None = None

    __post_init__ = keep_iterators

    def _lower(self, width: int) -> tuple[_core.Head, int]:
        values = [lower_map(each, width) for each in _one_or_more(self.value)]
        mask = _core.Mask.causal() if self.causal else _core.Mask()
        if self.window is not None:
            mask = _core.Mask.window(whole("window", self.window))
        kappa = None
        if self.kappa is not None:
            kappa = node_of(self.kappa(apply("cell_score"), lambda a, b: apply("edge", a, b)))
        head = _core.Head(
            lower_map(self.query, width)[0],
            [lower_map(each, width)[0] for each in _one_or_more(self.key)],
            [value for value, _ in values],
            node_of(self.scale),
            mask,
            {whole("age", age, -(2**62)): node_of(bias) for age, bias in self.age_bias.items()},
            kappa,
        )
        return head, values[0][1]


def _with_mlp(
    mixer: _core.Attention | _core.Recurrence, mlp: Mlp | None, width: int
) -> tuple[_core.Layer, int]:
    if mlp is None:
        return _core.Layer(mixer, []), width
    outputs = nodes_of(mlp(Coordinates(apply("coordinate", index) for index in range(width))))
    if not outputs:
        raise _core.InputError("an MLP returns nothing; return at least one expression")
    return _core.Layer(mixer, outputs), len(outputs)


@dataclass(frozen=True, eq=False)
class Attention:
    """A layer: the sum of the heads, plus its input if `residual`, and then the MLP."""

    heads: Head | Sequence[Head]
    _: KW_ONLY
    residual: bool = False
    mlp: Mlp | None = None

    __post_init__ = keep_iterators

    def _lower(self, tokens: Labels, width: int) -> tuple[_core.Layer, int]:
        if not all(isinstance(head, Head) for head in as_list(self.heads)):
            raise TypeError("an Attention takes a Head, or a flat list of them")
        heads = [head._lower(width) for head in as_list(self.heads)]
        mixer = _core.Attention([head for head, _ in heads], bool(self.residual))
        return _with_mlp(mixer, self.mlp, width if self.residual or not heads else heads[0][1])


@dataclass(frozen=True, eq=False)
class Recurrence:
    """A layer: h_t = step(x_t, h_(t-1)), affine in the state, and then the MLP.

    It reads the tokens themselves, not the layer below. `blank` is the state at the blank.
    """

    step: Callable[[Label, list[Any]], Vector]
    initial: Vector
    _: KW_ONLY
    blank: Vector = ()
    mlp: Mlp | None = None

    __post_init__ = keep_iterators

    def _lower(self, tokens: Labels, width: int) -> tuple[_core.Layer, int]:
        initial = nodes_of(self.initial)
        steps = [lower_map(partial(self.step, token), len(initial))[0] for token in tokens.labels]
        mixer = _core.Recurrence(steps, initial, nodes_of(self.blank))
        return _with_mlp(mixer, self.mlp, len(initial))


@dataclass(frozen=True, eq=False)
class Model:
    """`tokens` and `classes` are each a count, for 1, 2, 3, …, or a list of ints or of strs.

    `embedding` is a function of the token, or of the token and its position from 1, or a dict or a
    matrix by token. `blank` is the vector of an extra token that every row sees. With `classes`,
    the output is the class of the strictly largest coordinate.
    """

    tokens: int | Iterable[Label]
    embedding: Callable[..., Vector] | Mapping[Label, Vector] | Any
    layers: Sequence[Attention | Recurrence]
    _: KW_ONLY
    blank: Vector | None = None
    classes: int | Iterable[Label] | None = None

    __post_init__ = keep_iterators

    def _table(self, tokens: Labels, length: int | None) -> list[list[list[_core.Node]]]:
        embed = self.embedding
        if isinstance(embed, Mapping):
            for token in tokens.labels:
                if token not in embed:
                    raise _core.InputError(f"the embedding lacks the token {token!r}; add it")
            return [[nodes_of(embed[token]) for token in tokens.labels]]
        if is_list(embed):
            rows = as_list(embed)
            if len(rows) != len(tokens.labels):
                raise _core.InputError(
                    f"the embedding has {len(rows)} rows; give it {len(tokens.labels)}, one a token"
                )
            return [[nodes_of(row) for row in rows]]
        if required_arguments(embed) < 2:
            return [[nodes_of(embed(token)) for token in tokens.labels]]
        if length is None or length * len(tokens.labels) > _MOST_EMBEDDED_VECTORS:
            raise _core.InputError(
                "an embedding that reads positions needs one length, and at most "
                f"{_MOST_EMBEDDED_VECTORS} pairs of a token and a position; shorten the task"
            )
        return [
            [nodes_of(embed(token, index + 1)) for token in tokens.labels]
            for index in range(length)
        ]

    def _lower(self, tokens: Labels, classes: Labels | None, length: int | None) -> _core.Model:
        table = self._table(tokens, length)
        blank = None if self.blank is None else nodes_of(self.blank)
        width = len(table[0][0])
        layers = []
        for layer in as_list(self.layers):
            if not isinstance(layer, (Attention, Recurrence)):
                raise TypeError(
                    "a layer is an Attention or a Recurrence; put heads in an Attention"
                )
            lowered, width = layer._lower(tokens, width)
            layers.append(lowered)
        if classes is not None and len(classes.labels) != width:
            raise _core.InputError(
                f"the model outputs {width} numbers for {len(classes.labels)} classes; "
                "give one for each class"
            )
        class_names = [] if classes is None else classes.names()
        return _core.Model(
            _core.Embedding(table, blank), layers, classes is not None, tokens.names(), class_names
        )
