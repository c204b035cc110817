"""Uses every name, keyword and attribute of the released package, but for those in proofs.py.

It prints nothing that a later release may reword.
"""

import math
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import attest
from attest import Affine, Attention, Automaton, Claim, Exists, Formula, Head, Model, Task

LIMITS = dict(
    method="auto", threads=1, timeout=600, max_steps=1e9, max_states=999, working_bits=256
)


def show(result, kind, *attributes):
    assert isinstance(result, kind) and str(result)
    values = (f"{name}={getattr(result, name)!r}" for name in attributes)
    print(kind.__name__, bool(result), *values)


def show_check(claim, **keywords):
    result = attest.check(claim=claim, **keywords)
    show(result, attest.CheckResult, "verdict", "method", "bits", "inputs", "failures")
    assert result.to_dict()["verdict"] == result.verdict
    assert (result.limit is None) == (result.verdict != "undecided")
    if found := result.counterexample:
        show(found, attest.Counterexample, "input", "subset", "data", "position", "expected")
        print("has", type(found.got).__name__, type(found.fault).__name__)


def show_threshold(threshold):
    show(threshold, attest.Threshold, "bits", "fraction_bits")


def expressions():
    def mlp(stream):
        x = stream[0]
        return [
            *(x + 1, 1 + x, x - 1, 1 - x, x * 3, 3 * x, x / 4, 4 / x, x // 2, 7 // x, x % 2, 7 % x),
            *(x**3, x**-1, -x, +x, abs(x), round(x), math.floor(x), math.ceil(x)),
            *(x < 1, x <= 1, x > 1, x >= 1, x == 1, x != 1, x & (x > 0), (x > 0) | x, ~x),
            *(True & x, False | x, x + Decimal("0.25"), x + 0.5, attest.Expr(value=2)),
            *(attest.relu(value=x), attest.floor(value=x), attest.ceil(value=x)),
            *(attest.minimum(x, 1, 2), attest.maximum(x, 1, 2), attest.minimum(first=x)),
            attest.clamp(value=x, lowest=0, highest=1),
            attest.select(condition=x > 0, if_true=5, if_false=6),
            attest.lookup(key=x, table={Fraction(5, 2): 7, Fraction(-3, 2): 8}),
            attest.cos_turns(turns=Fraction(1, 7)) + attest.sin_turns(turns=0.125),
            attest.ln(constant=3) * attest.sqrt(constant=2),
        ]

    model = Model(2, [[Fraction(5, 2)], [-1.5]], [Attention([], residual=True, mlp=mlp)])
    claim = Claim(model, Task(2, lambda tokens: [None, None]))
    print(*attest.evaluate(claim, [1, 2], frac=3).output, sep="\n")
    print(attest.zeros(width=2), attest.one_hot(width=3, index=1, value=4), attest.one_hot(2, 0))


def search(N, c=2):
    head = Head(query=lambda x: c, key=Affine(weights=[[1]], bias=[0]), value=[[1]], scale=1)
    layer = Attention(heads=[head], residual=False, mlp=lambda x: x[0] >= 0.5)
    model = Model(tokens="abx", embedding={"a": [0], "b": [0], "x": [1]}, layers=[layer])
    task = Task(length=N, rule=Exists(condition=lambda row, other: other.token == "x"))
    return Claim(model=model, task=task, name="search")


def models_and_tasks():
    show_check(search(9), frac=8, count=True, **LIMITS)
    show_check(search(2000), format="bf16")
    show_check(search(3, c=1000), format="e4m3")
    show_check(search(9), max_steps=1)

    flip = attest.Recurrence(
        step=lambda token, state: state[::-1] if token else state,
        initial=[1, 0],
        blank=[0, 0],
        mlp=lambda x: [x[0], x[1]],
    )
    own = Head([[0, 0]], [[0, 0]], lambda x: x, window=1, age_bias={0: 3})
    parity = Model(
        [0, 1], lambda bit: [], [flip, Attention(own)], blank=[], classes=["even", "odd"]
    )
    rule = Automaton(start=0, step=lambda odd, bit: odd ^ bit, output=["even", "odd"].__getitem__)
    show_check(Claim(parity, Task(None, rule)), frac=4)

    mean = Attention(Head([[0]], [[0]], [[1]], causal=True), mlp=lambda x: [1 - x[0], x[0]])
    model = Model("ab", lambda token, position: [token == "b"], [mean], classes="ab")
    most = Formula(
        output=lambda x: attest.select(x.count("a") > x.count("b"), "a", "b"),
        when=lambda x: (x.position == 3) & attest.lookup(x.token, {"a": 1, "b": 1}),
    )
    starts = Formula(lambda x: x.at(1).token != "b")
    show_check(Claim(model, Task(3, most, promise=starts)), frac=2)
    show_check(Claim(model, Task(3, most, at=[2, 3], allowed=["ab", "a", "ab"])), frac=0)
    last = Task(3, lambda tokens: tokens[-1], at=3, promise=lambda tokens: tokens[0] == "b")
    show_check(Claim(model, last), count=True)

    maps = [Affine([[1]]), lambda x: x[0]]
    pairs = Head([[1]], maps, maps, kappa=lambda score, edge: 9 * edge(0, 1) * edge(1, 2) * score)
    graph = Model(4, lambda row: [1], [Attention(pairs, mlp=lambda x: x[0] > 0.75)], blank=[0])
    some = Exists(lambda row, a, b: [row.token > 1, a.position <= b.position])
    show_check(Claim(graph, Task(2, some, symmetric_graph=True)), frac=6)


def averaging():
    keys = [attest.one_hot(3, index) for index in range(3)]
    unit = attest.AveragingUnit(
        keys=keys,
        subset_size=2,
        query=lambda subset: [2 * (position in subset) for position in (1, 2, 3)],
        tolerance=Fraction(1, 10),
        name="weak",
    )
    show_check(unit, frac=1)
    ran = attest.evaluate(unit, [[1, 3]], data=[[1], [-1], [0]], format="exact")
    show(ran, attest.Evaluation, "expected", "correct")


def questions():
    claim = attest.build("match2", N=6, M=8, threads=1)
    show(claim, attest.Construction, "name")
    attest.save(claim=search(4), path=Path("m.json"), frac=1, threads=1)
    show_check(attest.load(path="m.json", threads=1))
    attest.save(claim, "m.json", format="bf16")
    show_check(attest.load("m.json"), method="multisets")

    ran = attest.evaluate(claim=search(3), input="abx", frac=4, plot="heat.svg", **LIMITS)
    show(ran, attest.Evaluation, "output", "expected", "correct")
    print([(each["lower"], each["upper"]) for (each,) in ran.to_dict()["values"]])
    print(attest.evaluate(search(2000), {"a": 1999, "x": 1}).to_dict()["run_lengths"])

    found = attest.precision(claim=claim, max_bits=40, **LIMITS)
    show(found, attest.PrecisionResult, "verdict", "proved", "limit")
    show_threshold(found.least)
    show_threshold(found.stable)
    print(found.least == attest.Threshold(bits=11, fraction_bits=2))
    for tuned in attest.tune(search, N=4, max_bits=8, **LIMITS), attest.tune("match2", N=2, M=3):
        show(tuned, attest.TunedResult, "verdict", "c", "limit")
        show_threshold(tuned.least)

    table = attest.table(search, N=range(2, 4), formats=[1, "bf16"], tune=True, max_bits=12)
    show(table, attest.Table)
    print(table.csv().strip())
    print("toprule" in table.latex(), "|" in table.markdown(), len(table.to_dict()["rows"]))
    table = attest.table("match2", N=2, M=[3, 4], prove=None, **LIMITS)
    table.plot(path="bits.svg")
    table.plot_grid(path=Path("grid.svg"))
    print(["<svg" in Path(name + ".svg").read_text() for name in ("heat", "bits", "grid")])


def lower_bounds():
    result = attest.bound("qsa-width", N=9, q=3, model=None, frac=None, format=None, threads=1)
    show(result, attest.BoundResult, "verdict", "limit")
    print(type(result.inequality).__name__, type(result.assumptions).__name__)
    print(result.figures)
    attacks = [
        attest.attack("qsa-mlp", [[1, 2, 0, 1], [0, 1, 1, 3], [2, 0, 1, 1]], q=2, frac=2),
        attest.attack("qsa-mlp", [[1, 0], [0, 1]], q=1, format="bf16"),
        attest.attack("attention-window", model=attest.build("hybrid-lookup"), N=6, w=4),
    ]
    for attack in attacks:
        show(attack, attest.Attack, "verdict", "error_at_least")
        assert isinstance(attack.reason, str)
        for hard in attack.fails_on_one_of:
            show(hard, attest.HardInput, "position", "expected", "input", "data", "subset")


def trained_weights():
    eye = [[1, 0], [0, 1]]
    weights = {
        "embed.W_E": eye,
        "pos_embed.W_pos": [[0, 0], [0, 0]],
        "blocks.0.attn.W_Q": [[[1], [1]]],
        "blocks.0.attn.W_K": [[[0], [3.3]]],
        "blocks.0.attn.W_V": [[[0], [1]]],
        "blocks.0.attn.W_O": [[[0, 10]]],
        "unembed.W_U": eye,
        "unembed.b_U": [0, -5],
    }
    model = attest.from_transformer_lens(
        state_dict=weights, config={"n_layers": 1}, tokens="ab", classes="ab"
    )
    show_check(Claim(model, Task(2, max, at=2)), format="fp16")


def errors():
    for error, mistake in [
        (attest.InputError, lambda: attest.build("match2", N=0)),
        (attest.LimitError, lambda: attest.build("qsa-rip", N=200, q=5, max_steps=1)),
        (TypeError, lambda: bool(attest.Expr(1))),
    ]:
        try:
            mistake()
        except error:
            print(error.__name__)
    print(type(attest.__version__).__name__)


expressions()
models_and_tasks()
averaging()
questions()
lower_bounds()
trained_weights()
errors()
