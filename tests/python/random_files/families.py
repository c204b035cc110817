"""Constructions that are right, or nearly so, at sizes that reach the fast methods."""

from itertools import combinations

from .models import coordinate

X = coordinate(0)


def _pick(width, *columns, scale=1):
    return {"weights": [[scale if each == at else 0 for each in range(width)] for at in columns]}


def _one_head(embedding, head, mlp, task):
    layer = {"heads": [head], **({"mlp": [mlp]} if mlp else {})}
    return {"model": {"embedding": embedding, "layers": [layer]}, "task": task}


def _threshold(dice):
    return dice.pick(
        *[["clamp", ["-", ["*", 6, X], 1], 0, 1]] * 3,
        [">", X, dice.pick("1/4", "1/3", "1/2")],
        [">=", X, dice.pick("1/4", "1/2")],
        ["round", ["min", ["*", 2, X], 1]],
        ["<", ["abs", ["-", X, 1]], "2/3"],  # not monotone in form
    )


def _perturb(dice, claim):
    """Small changes, of which most leave the lane kernel in play, and some `bounds`."""
    embedding, task = claim["model"]["embedding"], claim["task"]
    head = claim["model"]["layers"][0]["heads"][0]
    tokens = len(embedding["table"][0])
    if dice.chance(30):
        vector = dice.pick(*embedding["table"][0])
        vector[0] = ["+", vector[0], dice.pick("1/500", "-1/60", "1/8")]
    if dice.chance(15):
        head["scale"] = dice.pick("1/2", "3/2", 1000, "1e9", -1)
    if task["length"] > 12:
        return claim
    if dice.chance(12):
        head.update(dice.pick({"mask": "causal"}, {"window": 3}))
        if dice.chance(70) and "mask" in head:
            others = range(1, task["exists"]["arity"] + 1)
            task["exists"]["conditions"] += [
                ["<=", ["position_at", other], ["position_at", 0]] for other in others
            ]
    if dice.chance(10):
        lists = dice.pick(1, task["length"])
        allowed = [dice.some(range(1, tokens + 1), tokens - 1) for _ in range(lists)]
        task["promise"] = {"allowed": allowed}
    return claim


def matcher(dice):
    """Match2 or Match3, as in the paper."""
    arity = dice.pick(1, 1, 2)
    sizes = [(8, 2), (6, 3), (9, 3), (5, 4), (4, 5), (6, 5), (5, 7), (3, 9), (4, 11), (3, 17)]
    length, modulus = dice.pick(*sizes, (40, 5), (1000, 7), (10**6, 6))
    if arity == 2 and modulus < 5:
        length = min(length, 7)
    turns = [f"{token}/{modulus}" for token in range(1, modulus + 1)]
    table = [[["cos_turns", turn], ["sin_turns", turn], 1, 0] for turn in turns]
    usual = ["*", modulus**2, ["ln", 6 * length]]
    c = dice.pick(usual, usual, usual, ["/", usual, 8], modulus**2, dice.between(1, 40))
    if arity == 1:
        query = _pick(4, 0, 1, 2, scale="$c")
        keys = [{"weights": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0]]}]
    else:
        query = _pick(4, 0, 0, 1, 1, 2, scale="$c")
        query["weights"][1:4] = _pick(4, 0, 1, 1, scale=["-", 0, "$c"])["weights"]
        keys = [_pick(4, 0, 1, 0, 1, 3), _pick(4, 0, 1, 1, 0, 3)]
    total = ["+", *(["token_at", index] for index in range(arity + 1))]
    exists = {"arity": arity, "conditions": [["==", ["mod", total, modulus], 0]]}
    claim = _one_head(
        {"table": [table], "blank": [0, 0, 0, 1]},
        {"query": query, "keys": keys, "values": [_pick(4, 2)] * arity},
        _threshold(dice),
        {"length": length, "exists": exists},
    )
    return {"definitions": [["c", c]], **_perturb(dice, claim)}


def search(dice):
    """Is there a larger token? Scores are whole, and tie often."""
    length, tokens = dice.pick((7, 3), (6, 4), (5, 6), (4, 9), (3, 20), (300, 5))
    c = dice.pick(1, 2, 4, 8, 16, 50)
    head = {
        "query": {"weights": [[0, c], [-c, -c]]},
        "keys": [_pick(2, 0, 1)],
        "values": [_pick(2, 1)],
    }
    embedding = {"table": [[[token, 1] for token in range(1, tokens + 1)]], "blank": [0, 0]}
    exists = {"arity": 1, "conditions": [[">", ["token_at", 1], ["token_at", 0]]]}
    task = {"length": length, "exists": exists}
    return _perturb(dice, _one_head(embedding, head, _threshold(dice), task))


def majority(dice):
    """The mean of bits, which falls on ties of the threshold and of rounding."""
    length = dice.pick(2, 4, 7, 8, 10, 33, 64, 200)
    head = {"query": _pick(1, None), "keys": [_pick(1, 0)], "values": [_pick(1, 0)]}
    comparison = dice.pick(">", ">=", "==")
    mlp, wanted = dice.pick(
        ([comparison, X, "1/2"], [comparison, ["count_of", 2], ["count_of", 1]]),
        (["round", ["*", X, length]], ["count_of", 2]),
        (None, ["/", ["count_of", 2], length]),
    )
    task = {"length": length, "formula": {"output": [wanted]}}
    return _one_head({"table": [[[0], [1]]]}, head, mlp, task)


def machine(dice):
    """A recurrence that runs the task's own automaton, and may leak."""
    tokens, states = dice.between(2, 3), dice.between(2, 5)
    moves = [[dice.between(0, states - 1) for _ in range(tokens)] for _ in range(states)]
    kept = dice.pick(1, 1, 1, "3/4", "17/16", ["sqrt", "1/2"])
    steps = [
        {"weights": [[kept if row[token] == to else 0 for row in moves] for to in range(states)]}
        for token in range(tokens)
    ]
    layer = {"steps": steps, "initial": [1] + [0] * (states - 1)}
    model = {"embedding": {"table": [[[]] * tokens]}, "layers": [layer], "readout": "argmax"}
    automaton = {"next": moves, "outputs": list(range(1, states + 1))}
    return {"model": model, "task": {"length": dice.pick("all", 5, 300), "automaton": automaton}}


def delayed_copy(dice):
    """The token before the row's, by an age bias."""
    tokens = dice.between(2, 3)
    head = {
        "query": _pick(1, None),
        "keys": [_pick(1, 0)],
        "values": [_pick(1, 0)],
        "window": dice.between(2, 4),
        "age_bias": [[1, dice.pick(1, 2, 3, 5, ["ln", 3], ["ln", 20], 500)]],
    }
    # A state is the last two tokens, where 0 is none yet.
    pairs = [(before, last) for before in range(tokens + 1) for last in range(tokens + 1)]
    moves = [[pairs.index((last, token + 1)) for token in range(tokens)] for _, last in pairs]
    automaton = {"next": moves, "outputs": [before or None for before, _ in pairs]}
    embedding = {"table": [[[token + 1] for token in range(tokens)]]}
    task = {"length": dice.pick("all", "all", 5), "automaton": automaton}
    return _one_head(embedding, head, ["round", X], task)


def closed_walk(dice):
    """Is the node on a closed walk of two or three steps?"""
    nodes, steps = dice.between(2, 3), dice.between(2, 3)
    walk = [(at, (at + 1) % steps) for at in range(steps)]
    shifts = [part for node in range(1, nodes + 1) for part in (node, 2 ** (nodes - node))]

    def has_edge(start, end):
        column = ["lookup", ["position_at", end], *shifts]
        return ["mod", ["floor", ["/", ["-", ["token_at", start], 1], column]], 2]

    c = dice.pick(2, 6, 10, ["ln", 5000], 600)
    on_walk = ["*", c, *(["edge", *edge] for edge in walk)]
    maps = [_pick(1, 0)] * (steps - 1)
    head = {"query": _pick(1, 0), "keys": maps, "values": maps}
    head["kappa"] = ["select", ["cell_score"], on_walk, ["/", c, 2]]
    exists = {"arity": steps - 1, "conditions": [has_edge(*edge) for edge in walk]}
    task = {"length": nodes, "exists": exists, "promise": {"symmetric_graph": dice.chance(40)}}
    return _one_head({"table": [[[1]] * 2**nodes], "blank": [0]}, head, [">", X, "1/2"], task)


def averaging(dice):
    """Each query is a multiple of the sum of its subset's keys."""
    length = dice.between(2, 7)
    size = dice.between(1, min(length, 3))
    if dice.chance(65):
        keys = _pick(length, *range(length), scale=4)["weights"]
        for _ in range(dice.between(0, 2)):
            dice.pick(*keys)[dice.between(0, length - 1)] += dice.pick(-1, 1)
    else:
        width = dice.between(2, 8)
        keys = [[dice.pick(-4, 4) for _ in range(width)] for _ in range(length)]
    gain = dice.pick(0, 10, 30, 45, 60, 100, 5000, 10**6)
    queries = []
    for subset in combinations(range(length), size):
        total = map(sum, zip(*(keys[at] for at in subset)))
        query = [f"{gain * each}/40" for each in total]
        queries.append({"subset": [at + 1 for at in subset], "query": query})
    unit = {
        "keys": [[f"{each}/4" for each in key] for key in keys],
        "subset_size": size,
        "tolerance": dice.pick("1/100", "1/10", "1/2", "1/2", 1),
        "queries": queries,
    }
    return {"averaging": unit}
