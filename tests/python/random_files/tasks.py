"""Tasks for random models. Most are ones that the model meets until its weights drown a margin."""

from itertools import product

from .models import COMPARISONS, RandomModel, coordinate

OWN_TOKEN = ["token_at", 0]


def _aim_at_threshold(dice, made, tokens, form):
    """Right while one number stays within a bound."""
    size = ["abs", coordinate(dice.between(0, made.width - 1))]
    bound = dice.pick(1, 2, 3, "9/2", 8, 30, 400)
    if form != "exists" and dice.chance(40):
        made.end_with([size, bound, ["-", 0, size]])
        made.model["readout"] = "argmax"
        return [2] * tokens
    made.end_with([[dice.pick("<", "<="), size, bound]])
    return [1] * tokens


def _aim_at_own_token(dice, made, tokens, form):
    """Right while the noise that is added to the token stays below a half."""
    noise = ["/", coordinate(dice.between(1, made.width - 1)), dice.pick(2, 4, 8, 16, 64, 1000)]
    token = ["+", coordinate(0), noise]
    if form == "exists":
        made.end_with([["==", ["round", token], 1]])
        return [1] + [0] * (tokens - 1)
    if dice.chance(40):
        made.end_with([["-", 0, ["abs", ["-", token, each + 1]]] for each in range(tokens)])
        made.model["readout"] = "argmax"
    else:
        made.end_with([["round", token]])
    return list(range(1, tokens + 1))


def _aim_at_nothing(dice, made, tokens, form):
    if form == "exists":
        if made.width > 1:
            made.end_with([[">", coordinate(0), coordinate(1)]])
        return [dice.pick(0, 1) for _ in range(tokens)]
    if dice.chance(50):
        made.model["readout"] = "argmax"
        return [dice.between(1, made.width) for _ in range(tokens)]
    return [[dice.pick(0, 0, 1, "1/2") for _ in range(made.width)] for _ in range(tokens)]


def _by_token(answers):
    return ["lookup", OWN_TOKEN, *(part for pair in enumerate(answers, 1) for part in pair)]


def _test_of_input(dice, tokens, length, symmetric):
    count = [dice.pick("<=", ">=", "!="), ["count_of", dice.between(1, tokens)], 1]
    if symmetric or dice.chance(40):
        return count
    return [dice.pick("<=", ">=", "=="), *(["token_at", dice.between(1, length)] for _ in "ab")]


def _exists(dice, answers, length, symmetric):
    arity = dice.pick(0, 1, 1, 2)
    conditions = [_by_token(answers)]
    for other in range(1, arity + 1):
        read = "token_at" if symmetric or dice.chance(50) else "position_at"
        # The row itself meets the first three.
        comparison = dice.pick("<=", ">=", "==") if dice.chance(80) else dice.pick(*COMPARISONS)
        conditions.append([comparison, [read, other], [read, other - 1]])
    return {"arity": arity, "conditions": conditions}


def _formula(dice, answers, length, symmetric):
    columns = zip(*answers) if isinstance(answers[0], list) else [answers]
    formula = {"output": [_by_token(column) for column in columns]}
    if dice.chance(40):
        own = OWN_TOKEN if symmetric else dice.pick(OWN_TOKEN, ["position_at", 0])
        test = _test_of_input(dice, len(answers), length, symmetric)
        formula["when"] = dice.pick(["==", ["mod", own, 2], 1], test)
    return formula


def _table(dice, answers, length, symmetric):
    inputs = list(product(range(1, len(answers) + 1), repeat=length))
    return [
        {"input": row, "wanted": [answers[token - 1] if dice.chance(85) else None for token in row]}
        for row in dice.some(inputs, dice.between(1, 12))
    ]


def _automaton(dice, answers, length, symmetric):
    """A state is the last token, and a phase that says whether anything is wanted."""
    tokens, phases = len(answers), dice.between(1, 2)
    moves = [
        [dice.between(0, phases - 1) * tokens + token for token in range(tokens)]
        for _ in range(phases * tokens)
    ]
    moves[0][0] = 0
    return {"next": moves, "outputs": answers + [None] * (phases - 1) * tokens}


_RULES = {"exists": _exists, "formula": _formula, "table": _table, "automaton": _automaton}


def _limits(dice, tokens, length, kind):
    limits, promise = {}, {}
    alphabet = range(1, tokens + 1)
    symmetric = kind == "symmetric"
    if not symmetric and dice.chance(20):
        limits["positions"] = dice.some(range(1, length + 1))
    if kind == "graph" and dice.chance(50):
        promise["symmetric_graph"] = True
    elif dice.chance(20):
        lists = 1 if symmetric or dice.chance(40) else length
        promise["allowed"] = [dice.some(alphabet) for _ in range(lists)]
    if dice.chance(15):
        promise["condition"] = _test_of_input(dice, tokens, length, symmetric)
    return {**limits, **({"promise": promise} if promise else {})}


def _add_names(dice, made):
    if dice.chance(25):
        names = dice.pick("abcdefgh", "01234567", ["lo", "hi", "é", "_", "x1", "(", ")", "end"])
        made.model["token_names"] = list(names[: made.tokens])
    if "readout" in made.model and dice.chance(40):
        made.model["class_names"] = [f"class{index}" for index in range(made.width)]


def any_claim(dice):
    kind = dice.pick(*["symmetric", "ordered", "ordered", "streaming"] * 2, "graph")
    if kind == "graph":
        tokens, length = dice.pick((2, 1), (4, 2), (4, 2), (8, 3))
    else:
        tokens = dice.pick(1, 2, 2, 2, 2, 3, 3, 3, 4)
        longest = {1: 12, 2: 9, 3: 6, 4: 5}[tokens]
        length = dice.pick(dice.between(1, 3), dice.between(2, longest), longest - 1)
    forms = {"symmetric": ["exists", "formula"], "streaming": ["automaton"]}
    form = dice.pick(*forms.get(kind, _RULES))
    aim = dice.pick(*[_aim_at_threshold, _aim_at_own_token] * 2, _aim_at_nothing)
    made = RandomModel(dice, tokens, length, kind=kind, carries=aim is _aim_at_own_token)
    answers = aim(dice, made, tokens, form)
    _add_names(dice, made)
    task = {"length": length, form: _RULES[form](dice, answers, length, kind == "symmetric")}
    if kind != "streaming":
        task.update(_limits(dice, tokens, length, kind))
    elif dice.chance(50):
        task["length"] = "all"
    definitions = {"definitions": made.definitions} if made.definitions else {}
    return {**definitions, "model": made.model, "task": task}
