"""Commands for a model file. Limits keep each one short, and none depends on the clock."""

NARROW_FLOATS = ["fp16", "e5m2", "e4m3", "e4m3"]
MOST_INPUTS = 25_000


def _formats(dice):
    fixed = [["--frac", str(dice.between(*span))] for span in ((0, 5), (6, 12))]
    wide = ["--frac", dice.pick("24", "52", "70")]
    floats = [["--format", dice.pick(*names)] for names in (["fp32", "bf16"], NARROW_FLOATS)]
    return [*fixed, *floats, dice.pick([], ["--format", "exact"], wide)]


def _limits(dice, states):
    most_states = ["--max-states", dice.pick("10", "60", "150")] if states else []
    threads = dice.pick("1", "1", "1", "3")
    return [*most_states, "--working-bits", dice.pick("128", "256"), "--threads", threads]


def _likely_methods(document):
    """Some of these turn out not to apply, and that refusal is an answer too."""
    if "averaging" in document:
        return ["subsets"]
    model, task = document["model"], document["task"]
    heads = [head for layer in model["layers"] for head in layer.get("heads", [])]
    tokens, length = len(model["embedding"]["table"][0]), task["length"]
    methods = []
    if length != "all" and length < 20 and tokens**length <= MOST_INPUTS:
        methods += ["enumerate"] * 2
    if "automaton" in task:
        return methods + ["closure"] * all("window" in head for head in heads)
    orderless = not any("steps" in layer for layer in model["layers"]) and not any(
        key in head for head in heads for key in ("window", "mask", "age_bias", "kappa")
    )
    if orderless and "table" not in task and len(model["embedding"]["table"]) == 1:
        methods += ["multisets"] * (length < 20 or tokens == 2)
        is_matcher = len(heads) == 1 and not model["layers"][0].get("residual")
        methods += ["bounds"] * (is_matcher and "exists" in task and "blank" in model["embedding"])
    return methods


def _search_flags(dice, document, may_count):
    methods = _likely_methods(document)
    method = dice.pick(*methods) if methods and dice.chance(55) else None
    can_count = any(each in methods for each in ("enumerate", "multisets", "subsets"))
    counts = may_count and can_count and method not in ("bounds", "closure") and dice.chance(45)
    flags = [*(["--method", method] if method else []), *(["--count"] if counts else [])]
    return [*flags, "--max-steps", "1e10", *_limits(dice, states=True)]


def _averaging_input(dice, unit):
    subsets = [row["subset"] for row in dice.some(unit["queries"], 2)]
    data = [dice.pick("1,0", "0,-1", "3/5,4/5", "0,0", "-0.5,0.25") for _ in unit["keys"]]
    typed = ";".join(",".join(map(str, subset)) for subset in subsets)
    return ["--input", typed, "--data=" + ";".join(data)]


def _input(dice, document):
    if "averaging" in document:
        return _averaging_input(dice, document["averaging"])
    model, task = document["model"], document["task"]
    tokens = len(model["embedding"]["table"][0])
    names = model.get("token_names") or [str(token + 1) for token in range(tokens)]
    length = dice.between(1, 6) if task["length"] == "all" else task["length"]
    if "table" in task and dice.chance(70):
        typed = [names[token - 1] for token in dice.pick(*task["table"])["input"]]
    elif length <= 12:
        typed = [dice.pick(*names) for _ in range(length)]
    elif "automaton" in task:  # the start of an input will do
        typed = [dice.pick(*names) for _ in range(5)]
    else:
        first = dice.between(1, length - 2)
        typed = [f"{dice.pick(*names)}:{count}" for count in (first, 1, length - first - 1)]
    return ["--input", ",".join(typed)]


def commands_for(dice, name, document):
    formats = _formats(dice)
    checks = [["check", name, *each, *_search_flags(dice, document, True)] for each in formats]
    most_bits = ["--max-bits", dice.pick("6", "10", "14", "18")]
    return [
        *checks,
        ["precision", name, *most_bits, *_search_flags(dice, document, False)],
        ["eval", name, *dice.pick(*formats), *_input(dice, document), *_limits(dice, states=False)],
        ["export", name, *dice.pick([], *formats)],
    ]
