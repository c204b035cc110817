import json
import subprocess
from fractions import Fraction

import pytest

import attest
from attest import Attention, Automaton, Claim, Exists, Formula, Head, Model, Task


def match2(N, M, c=None):
    c = M**2 * attest.ln(6 * N) if c is None else c

    def embed(token):
        return [attest.cos_turns(Fraction(token, M)), attest.sin_turns(Fraction(token, M)), 1]

    head = Head(lambda x: [c * v for v in x], lambda x: [x[0], -x[1], -x[2]], lambda x: x[2])
    layer = Attention(head, mlp=lambda x: attest.clamp(6 * x[0] - 1, 0, 1))
    task = Task(N, Exists(lambda row, other: (row.token + other.token) % M == 0))
    return Claim(Model(M, embed, [layer], blank=[0, 0, 0]), task)


def command(*words):
    run = subprocess.run(["attest", *map(str, words), "--json"], capture_output=True, text=True)
    return json.loads(run.stdout)


def test_a_claim_gets_what_the_built_in_gets():
    result = attest.check(match2(5, 7), frac=6, count=True)
    assert not result
    assert (result.verdict, result.method) == ("refuted", "multisets")
    assert (result.failures, result.inputs, result.bits) == (4380, 16807, 15)
    assert result.counterexample == attest.Counterexample(
        input=(1, 1, 1, 2, 5), position=4, expected="1", got="0", fault=None
    )
    assert str(result).startswith("REFUTED  model at 15 bits")
    assert "attest eval" not in str(result)
    replayed = attest.evaluate(match2(5, 7), result.counterexample.input, frac=6)
    assert (replayed.correct, replayed.output[3], replayed.expected[3]) == (False, "0", "1")

    found = attest.precision(match2(6, 8))
    assert found.least == attest.Threshold(bits=11, fraction_bits=2)
    assert found.stable == attest.Threshold(bits=16, fraction_bits=7) and found.proved
    assert found.to_dict()["passing_below_stable"] == [2, 3, 5]


def test_a_million_tokens():
    claim = match2(10**6, 7)
    assert attest.check(claim, frac=9).method == "bounds"
    witness = attest.check(claim, frac=1).counterexample.input
    assert sum(witness.values()) == 10**6
    assert attest.evaluate(claim, witness, frac=1).correct is False


def test_built_ins_give_the_command_lines_json():
    built = attest.build("match2", N=5, M=7)
    assert attest.check(built, frac=6).to_dict() == command(
        *"check match2 N=5 M=7 --frac 6".split()
    )
    assert attest.table("match2", N=range(2, 4), M=[3, 5]).to_dict() == command(
        "table", "match2", "N=2..3", "M=3,5"
    )


def test_tables_and_tuning_of_a_function(tmp_path):
    own = attest.table(match2, N=3, M=[3, 4], tune=True, formats=[2, "bf16"])
    built_in = attest.table("match2", N=3, M=[3, 4], tune=True, formats=[2, "bf16"])
    assert own.csv() == built_in.csv()
    assert own.markdown().count("|") > 30
    own.plot(tmp_path / "p.svg")
    own.plot_grid(tmp_path / "g.svg")
    assert all("match2" in (tmp_path / name).read_text() for name in ("p.svg", "g.svg"))
    tuned, reference = attest.tune(match2, N=3, M=4), attest.tune("match2", N=3, M=4)
    assert tuned and (tuned.least, tuned.c) == (reference.least, reference.c)


def test_names_stay_text_in_tables():
    def make(size):
        return Claim(Model(1, [[1]], []), Task(1, lambda x: [1]), name=r"=a_b&\input{x}")

    table = attest.table(make, size="50%")
    assert r"\input" not in table.latex() and r"50\%" in table.latex()
    assert not table.csv().splitlines()[1].lstrip('"').startswith("=")


def majority(x):
    return [sum(x) * 2 > len(x)] * len(x)


@pytest.mark.parametrize(
    "rule, task, inputs",
    [
        (majority, {}, 8),
        (Formula(lambda x: x.count(1) > x.count(0)), {}, 8),
        (Formula(lambda x: sum(x.at(p).token for p in (1, 2, 3)) >= 2), {}, 8),
        (Formula(lambda x: x.token, when=lambda x: x.count(1) % 3 == 0), {}, 8),
        (Automaton((), lambda s, bit: (*s, bit)[-3:], lambda s: sum(s) > 1), {"at": 3}, 8),
        (lambda x: sum(x) > 1, {"at": 2}, 8),
        (lambda x: [sum(x) > 1, None], {"at": [3, 1]}, 8),
        (lambda x: [x[0]] * 3, {"promise": lambda x: x[0] == x[1]}, 4),
        (lambda x: [x[0]] * 3, {"promise": Formula(lambda x: x.at(1).token == x.at(2).token)}, 4),
        (lambda x: [x[2]] * 3, {"allowed": [0, [1], (0, 1)]}, 2),
        (Exists(lambda row, other: other.token == 1), {"allowed": [1]}, 1),
    ],
)
def test_each_form_of_task_also_from_a_file(mean_of_bits, tmp_path, rule, task, inputs):
    right = mean_of_bits(rule, **task)
    wrong = mean_of_bits(rule, mlp=lambda x: x[0] < 0.5, **task)
    for claim, verdict in [(right, "certified"), (wrong, "refuted")]:
        result = attest.check(claim, frac=4, count=True)
        assert (result.verdict, result.inputs) == (verdict, inputs)
        attest.save(claim, tmp_path / "m.json", frac=4)
        for fields in (
            command("check", tmp_path / "m.json", "--count"),
            attest.check(attest.load(tmp_path / "m.json"), count=True).to_dict(),
        ):
            for key in ("verdict", "method", "inputs", "failures", "format"):
                assert fields[key] == result.to_dict()[key]


def test_labels_stand_for_themselves():
    model = Model([10, 5], {10: [0, 1], 5: [1, 0]}, [], classes=[5, 10])
    assert attest.check(Claim(model, Task(2, Formula(lambda x: x.token))))
    swapped = attest.check(Claim(model, Task(2, Formula(lambda x: x.at(1).token))))
    assert swapped.counterexample == attest.Counterexample(
        input=(10, 5), position=2, expected="10", got="5", fault=None
    )


def test_words_are_matched_by_their_spelling():
    def verdict(classes, rule):
        model = Model("ab", {"a": [1, 0], "b": [0, 1]}, [], classes=classes)
        return attest.check(Claim(model, Task(1, Formula(rule)))).verdict

    assert verdict("ab", lambda x: x.token) == "certified"
    assert verdict("ba", lambda x: x.token) == "refuted"
    assert (
        verdict(["no", "yes"], lambda x: attest.select(x.token != "a", "yes", "no")) == "certified"
    )
    assert verdict([5, 7], lambda x: attest.lookup(x.token, {"b": 7, "a": 5})) == "certified"
    for rule in (lambda x: x.count("a") >= 0, lambda x: x.token == 1, lambda x: x.token + 1):
        with pytest.raises(TypeError):
            verdict("ab", rule)


def test_a_part_means_the_same_each_time_it_is_used():
    buffer = [0]

    def embed(bit):
        buffer[0] = bit
        return buffer

    model = Model(iter([0, 1]), embed, (Attention(Head([[0]], [[0]], [[1]])) for _ in "1"))
    for _ in range(2):
        assert attest.check(Claim(model, Task(2, lambda x: x))).verdict == "refuted"
        assert attest.check(Claim(model, Task(2, lambda x: [sum(x) / 2] * 2)))
    assert len(attest.table("match2", N=iter([2, 3]), M=3).to_dict()["rows"]) == 2


def test_what_would_be_misread_is_refused(mean_of_bits):
    for mistake in (
        lambda: Claim(Model({"a", "b"}, [[0], [1]], []), Task(1, majority)),
        lambda: mean_of_bits(majority, allowed={1: [0]}),
        lambda: mean_of_bits(Formula(lambda x: x.token & 1)),
        lambda: mean_of_bits(majority, mlp=lambda x: 2 * x),
        lambda: mean_of_bits(majority, mlp=lambda x: [1] + x[:1]),
    ):
        with pytest.raises(TypeError):
            mistake()


def test_a_recurrence_at_every_length():
    flip = attest.Recurrence(lambda letter, h: [1 - h[0]] if letter == "b" else h, [0])
    parity = Automaton(0, lambda odd, letter: odd ^ (letter == "b"), lambda odd: odd)
    claim = Claim(Model("ab", lambda _: [], [flip]), Task(None, parity))
    assert attest.check(claim, frac=0).method == "closure" and attest.check(claim, frac=0)
    silent = Task(None, Automaton(0, lambda odd, letter: 0, lambda odd: None))
    with pytest.raises(attest.InputError, match="asks for no output"):
        attest.check(Claim(Model("ab", lambda _: [], [flip]), silent))
    assert attest.evaluate(claim, "abba").output == ["0", "1", "0", "0"]


def test_a_graph_head_of_order_three():
    def on_a_triangle(rows):
        edges = {(i, j) for i in range(3) for j in range(3) if (rows[i] - 1) >> (2 - j) & 1}
        return [any({(i, j), (k, i)} <= edges for j, k in edges) for i in range(3)]

    def claim(kappa):
        head = Head(lambda x: 0, [lambda x: 1] * 2, [lambda x: x[0]] * 2, kappa=kappa)
        model = Model(8, lambda _: [1], [Attention(head, mlp=lambda x: x[0] > 0.9)], blank=[0])
        return Claim(model, Task(3, on_a_triangle))

    assert attest.check(claim(lambda _, edge: 9 * edge(0, 1) * edge(1, 2) * edge(2, 0)), frac=6)
    assert not attest.check(claim(lambda _, edge: 9 * edge(0, 1) * edge(1, 2)), frac=6)


def test_an_averaging_unit():
    def unit(alpha):
        keys = [attest.one_hot(4, j) for j in range(4)]
        return attest.AveragingUnit(
            keys, 2, lambda y: [alpha * (j in y) for j in range(1, 5)], Fraction(1, 10)
        )

    assert attest.check(unit(3), frac=0).inputs == 6 and attest.check(unit(3), frac=0)
    failure = attest.check(unit(2), frac=0).counterexample
    assert failure.subset == (1, 2)
    assert attest.evaluate(unit(2), [failure.subset], data=failure.data, frac=0).correct is False
    assert attest.evaluate(unit(3), [failure.subset], data=failure.data, frac=0).correct is True
    assert attest.evaluate(unit(3), [(2, 1)], data=[1, 0, 0, 0]).expected == [["1/2"]]


def test_a_limit_is_not_a_pass(mean_of_bits):
    result = attest.check(mean_of_bits(majority, length=44))
    assert result.verdict == "undecided" and not result
    assert "with max_steps=1e" in result.limit and "--max-steps" not in str(result)


@pytest.mark.parametrize(
    "rule, task, message",
    [
        (lambda x: None, {}, "returns None"),
        (lambda x: None, {"at": 1}, "returns None"),
        (lambda x: [None] * 3, {}, "asks for no output"),
        (Formula(lambda x: 7, when=lambda x: x.position == 0), {}, "asks for no output"),
        (Automaton(0, lambda s, bit: bit, lambda s: None), {}, "asks for no output"),
        (lambda x: 1, {}, "name one position with at="),
        (lambda x: [(1, 2)] * 3, {}, "wants 2 numbers"),
        (majority, {"promise": lambda x: None}, "True or False"),
        (majority, {"promise": lambda x: False}, "no input meets"),
        (majority, {"allowed": [2]}, "2 is no token; use one of 0, 1"),
        (majority, {"at": 4}, "task.positions"),
        (majority, {"at": 0}, "at=0 is out of range"),
        (majority, {"length": None}, "only an automaton"),
    ],
)
def test_a_mistaken_task_is_named(mean_of_bits, rule, task, message):
    with pytest.raises(attest.InputError, match=message):
        attest.check(mean_of_bits(rule, **task))


def test_a_mistaken_model_or_option_is_named(mean_of_bits):
    with pytest.raises(attest.InputError, match=r"heads\[0\].keys\[0\].weights\[0\]: it has 2"):
        Claim(Model(1, [[1]], [Attention(Head([[1]], [[1, 2]], [[1]]))]), Task(1, majority))
    with pytest.raises(TypeError, match="Claim"):
        attest.check(Model(1, [[1]], []))
    claim = mean_of_bits(majority)
    for options in ({"frac": -1}, {"frac": 1, "format": "bf16"}, {"threads": 0}, {"method": "x"}):
        with pytest.raises(attest.InputError):
            attest.check(claim, **options)
    with pytest.raises(TypeError, match="thread"):
        attest.check(claim, thread=1)


def test_coq_proves_a_plain_function(mean_of_bits, tmp_path):
    proof = attest.prove(mean_of_bits(majority), tmp_path)
    assert proof and ": least_fraction_bits (" in proof.theorem
    assert proof.theorem in proof.proof.read_text()
    wrong = attest.prove(mean_of_bits(majority, mlp=lambda x: x[0] > 0), tmp_path, frac=4)
    assert wrong.verdict == "refuted" and ": wrong_at (" in wrong.theorem
    table = attest.table(lambda N: mean_of_bits(majority, length=N), N=[2, 3], prove=tmp_path)
    assert [row["least"]["machine_checked"] for row in table.to_dict()["rows"]] == [True, True]


def test_an_option_that_a_job_would_ignore_is_refused():
    match2 = attest.build("match2")
    for job, option in (attest.check, "max_bits"), (attest.precision, "coq_timeout"):
        with pytest.raises(TypeError, match=f"{option}= is no option here"):
            job(match2, **{option: 20})
    assert attest.tune("match2", max_bits=3).verdict == "undecided"


def test_the_kernel_can_be_turned_off():
    claim = match2(3, 5)
    assert attest.check(claim, frac=6).method != attest.check(match2(10**6, 5), frac=6).method
    assert str(attest.check(claim, frac=6, kernel=False)) == str(attest.check(claim, frac=6))
    with pytest.raises(attest.InputError, match="kernel is off"):
        attest.check(claim, frac=6, method="bounds", kernel=False)
    with pytest.raises(attest.InputError, match="True or False"):
        attest.check(claim, frac=6, kernel="off")
    for make in "match2", match2:
        with pytest.raises(attest.InputError, match="kernel is off"):
            attest.table(make, N=3, M=5, method="bounds", kernel=False)


def test_a_function_keeps_its_own_parameter_called_kernel():
    def by_name(kernel, c=None):
        return match2(2, kernel, c)

    def by_keywords(**given):
        return match2(2, given["kernel"], given.get("c"))

    for make in by_name, by_keywords:
        rows = attest.table(make, kernel=[2, 3]).to_dict()["rows"]
        assert [str(row["parameters"]["kernel"]) for row in rows] == ["2", "3"]
        assert attest.tune(make, kernel=3).least == attest.tune(match2, N=2, M=3).least


def test_a_check_reports_delta_as_the_command_does():
    assert "delta: between 0.404" in repr(attest.check(attest.build("qsa-rip", keys="hadamard")))


def test_advice_is_in_keywords_wherever_it_stands():
    big = attest.build("match2", N=40, M=1000)
    refused = attest.check(big, frac=9, method="enumerate")
    assert 'Use method="bounds"' in refused.to_dict()["limit"]
    table = attest.table("match2", N=5, M=7, max_bits=9)
    for text in str(table), table.markdown(), json.dumps(table.to_dict()):
        assert "raise max" in text and "--max" not in text
    with pytest.raises(attest.InputError, match='use method="auto"$'):
        attest.check(big, method="closure")
    with pytest.raises(attest.LimitError, match="with max_steps=1e"):
        attest.build("qsa-rip", N=9, max_steps=10)
    with pytest.raises(attest.InputError, match="a --file"):
        attest.load("a --file")
