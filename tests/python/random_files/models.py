"""Models with random weights, in every shape that version 1 allows."""

# Around the largest numbers of e4m3, e5m2, fp16, bf16, fp32 and a double.
HUGE = [448, 464, 465, -500, 57344, 61440, 65504, -65520, "1e9", "3.39e38", "-4e38", "1e310"]
TINY = ["1/1024", "-1/131072", "3e-8", "1e-45", "1e-330"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


def coordinate(index):
    return ["coordinate", index]


class RandomModel:
    """With `carries`, coordinate 0 holds the row's own token through every layer."""

    def __init__(self, dice, tokens, length, *, kind, carries):
        self.dice = dice
        self.tokens = tokens
        self.length = length
        self.kind = kind
        self.carries = carries
        self.style = dice.pick("whole", "halves", "fractions", "irrational", "extreme")
        self.has_blank = dice.chance(45)
        self.faults = dice.chance(30)
        self.width = dice.between(1, 3) + carries
        self.definitions = []
        self.model = {"embedding": self._embedding(), "layers": []}
        for _ in range(dice.pick(0, 1, 1, 1, 1, 2, 2, 2, 3)):
            self.model["layers"].append(self._layer())

    def constant(self):
        dice = self.dice
        if self.style == "whole" or dice.chance(45):
            return dice.pick(0, 0, 0, 1, 1, -1, 2, -2)
        if self.style == "halves":  # these meet rounding's ties
            return f"{dice.between(-9, 9)}/{dice.pick(2, 4, 8, 16)}"
        if self.style == "irrational" and dice.chance(60):
            return self._irrational()
        if self.style == "extreme" and dice.chance(30):
            return dice.pick(*HUGE, *TINY)
        return dice.pick(f"{dice.between(-20, 20)}/{dice.pick(3, 5, 7, 10)}", 0.1, -1.25, "1e-1")

    def _irrational(self):
        dice = self.dice
        turns = f"{dice.between(-5, 12)}/{dice.pick(5, 6, 7, 8, 12)}"
        value = dice.pick(
            ["cos_turns", turns],
            ["sin_turns", turns],
            ["ln", dice.between(1, 9)],
            ["sqrt", dice.between(2, 9)],
            ["-", ["ln", ["sqrt", 3]], ["cos_turns", turns]],
            ["/", ["*", ["sqrt", 2], ["sqrt", dice.pick(2, 3, 3, 5)]], 4],
        )
        if dice.chance(30):
            self.definitions.append([f"c{len(self.definitions)}", value])
        if self.definitions and dice.chance(40):
            return "$" + dice.pick(*self.definitions)[0]
        return value

    def expression(self, leaves, depth=2):
        dice = self.dice
        if depth == 0 or dice.chance(15):
            return dice.pick(*leaves) if dice.chance(80) else self.constant()
        a, b, c = (self.expression(leaves, depth - 1) for _ in range(3))
        leaf = dice.pick(*leaves)
        if self.faults and dice.chance(35):
            return dice.pick(
                ["/", a, leaf],
                ["mod", a, ["ceil", leaf]],
                ["lookup", ["round", leaf], -1, a, 0, b, 1, c, 2, "1/3"],
            )
        return dice.pick(
            [dice.pick("+", "-", "*", "min", "max"), a, b],
            [dice.pick("+", "*", "min", "max"), a, b, c],
            [dice.pick(*COMPARISONS), a, b],
            [dice.pick("abs", "relu", "round", "floor", "ceil"), a],
            ["clamp", a, -1, dice.pick(1, "5/2")],
            ["mod", a, dice.pick(2, 3, "3/2")],
            ["select", [">", a, 0], b, c],
            ["select", leaf, ["/", a, leaf], b],
            ["lookup", ["<", a, b], 0, c, 1, leaf],
        )

    def _vector(self, width, first=None):
        rest = [self.constant() for _ in range(width)]
        return [first, *rest[1:]] if self.carries and first is not None else rest

    def _map(self, rows, columns, first_bias=None):
        """With `first_bias`, a model that carries its token gets that constant as output 0."""
        weights = [self._vector(columns) for _ in range(rows)]
        if self.carries and first_bias is not None:
            weights[0] = [0] * columns
        if first_bias or self.dice.chance(35):
            return {"weights": weights, "bias": self._vector(rows, first_bias)}
        return {"weights": weights}

    def _embedding(self):
        reads_positions = self.kind in ("ordered", "graph") and self.dice.chance(40)
        positions = self.length + self.dice.pick(0, 0, 1) if reads_positions else 1
        tokens = range(1, self.tokens + 1)
        table = [[self._vector(self.width, token) for token in tokens] for _ in range(positions)]
        return {"table": table, **({"blank": self._vector(self.width)} if self.has_blank else {})}

    def _head(self, value_width):
        dice = self.dice
        key_width, keys = dice.between(1, 2), dice.pick(1, 1, 1, 2)
        head = {
            "query": self._map(key_width, self.width),
            "keys": [self._map(key_width, self.width) for _ in range(keys)],
            "values": [self._map(value_width, self.width, 0) for _ in range(keys)],
        }
        if dice.chance(50):
            large = dice.pick(*HUGE) if self.style == "extreme" else dice.pick(8, 40, 400)
            head["scale"] = dice.pick(self.constant(), "1/2", 0, large, large)
        if self.kind == "symmetric":
            return head
        if self.kind == "streaming" or dice.chance(30):
            head["window"] = dice.between(0 if self.has_blank else 1, 3)
        elif dice.chance(60):
            head["mask"] = dice.pick("causal", "causal", "all")
        if keys == 1 and dice.chance(40):
            head["age_bias"] = [[age, self.constant()] for age in dice.some(range(-2, 4))]
        if self.kind == "graph" and dice.chance(85):
            edges = [["edge", dice.between(0, keys), dice.between(0, keys)] for _ in range(2)]
            head["kappa"] = ["+", edges[0], self.expression([["cell_score"], *edges])]
        return head

    def _recurrence(self):
        self.width = width = self.dice.between(1, 2) + self.carries
        steps = [self._map(width, width, token) for token in range(1, self.tokens + 1)]
        if self.dice.chance(40):  # it forgets, so closure meets few states
            for step in self.dice.some(steps):
                step["weights"] = [[0] * width] * width
        layer = {"steps": steps, "initial": self._vector(width)}
        if self.has_blank and self.dice.chance(60):
            layer["blank"] = self._vector(width)
        return layer

    def _attention(self):
        heads = self.dice.pick(0, 1, 1, 1, 1, 1, 2, 2, 3)
        residual = heads == 0 or self.carries or self.dice.chance(40)
        width = self.width if residual else self.dice.between(1, 3)
        layer = {"heads": [self._head(width) for _ in range(heads)], "residual": residual}
        self.width = width
        return layer

    def _layer(self):
        recurs = self.kind != "symmetric" and self.dice.chance(30)
        layer = self._recurrence() if recurs else self._attention()
        if self.dice.chance(45):
            leaves = [coordinate(index) for index in range(self.width)]
            outputs = [self.expression(leaves) for _ in range(self.dice.between(1, 3))]
            layer["mlp"] = [coordinate(0), *outputs] if self.carries else outputs
            self.width = len(layer["mlp"])
        return layer

    def end_with(self, mlp):
        layers = self.model["layers"]
        if not layers or "mlp" in layers[-1]:
            layers.append({"heads": [], "residual": True})
        layers[-1]["mlp"] = mlp
        self.width = len(mlp)
