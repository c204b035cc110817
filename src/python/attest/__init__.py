"""Proves hand-built transformer constructions right or wrong.

The names listed here are the whole public API, with what their documentation says of arguments
and results. The modules that define them may change.
"""

from ._bounds import Attack, BoundResult, HardInput, attack, bound
from ._claims import AveragingUnit, Claim, Construction
from ._core import InputError, LimitError
from ._core import version as __version__
from ._expressions import (
    Expr,
    ceil,
    clamp,
    cos_turns,
    floor,
    ln,
    maximum,
    minimum,
    relu,
    sin_turns,
    sqrt,
)
from ._jobs import build, check, evaluate, load, precision, prove, save
from ._maps import Affine, one_hot, zeros
from ._models import Attention, Head, Model, Recurrence
from ._results import (
    CheckResult,
    Counterexample,
    Evaluation,
    PrecisionResult,
    ProofResult,
    Table,
    Threshold,
    TunedResult,
)
from ._sweeps import table, tune
from ._tasks import Automaton, Exists, Formula, Task
from ._transformer_lens import from_transformer_lens
from ._words import lookup, select

__all__ = [
    "Affine",
    "Attack",
    "Attention",
    "Automaton",
    "AveragingUnit",
    "BoundResult",
    "CheckResult",
    "Claim",
    "Construction",
    "Counterexample",
    "Evaluation",
    "Exists",
    "Expr",
    "Formula",
    "HardInput",
    "Head",
    "InputError",
    "LimitError",
    "Model",
    "PrecisionResult",
    "ProofResult",
    "Recurrence",
    "Table",
    "Task",
    "Threshold",
    "TunedResult",
    "__version__",
    "attack",
    "bound",
    "build",
    "ceil",
    "check",
    "clamp",
    "cos_turns",
    "evaluate",
    "floor",
    "from_transformer_lens",
    "ln",
    "load",
    "lookup",
    "maximum",
    "minimum",
    "one_hot",
    "precision",
    "prove",
    "relu",
    "save",
    "select",
    "sin_turns",
    "sqrt",
    "table",
    "tune",
    "zeros",
]

# Tracebacks would otherwise name a private module.
InputError.__module__ = LimitError.__module__ = __name__
