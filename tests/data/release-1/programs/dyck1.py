"""Dyck-1: two layers of uniform causal attention say which prefixes are balanced brackets."""

import attest
from attest import Attention, Head


def dyck1(N: int) -> attest.Claim:
    # The mean of ±1 has the sign of the depth.
    depth = Attention(
        Head(query=[[0]], key=[[0]], value=[[1]], causal=True),
        mlp=lambda x: [x[0] < 0, x[0] == 0],
    )
    # Add the share of the prefixes that close a bracket which was never opened.
    ever_negative = Attention(
        Head(query=[[0, 0]], key=[[0, 0]], value=[[1, 0], [0, 0]], causal=True),
        residual=True,
        mlp=lambda x: (x[0] == 0) & x[1],
    )
    model = attest.Model("()", {"(": [1], ")": [-1]}, [depth, ever_negative])

    def step(level: int | None, bracket: str) -> int | None:
        if level is None or (level, bracket) in [(0, ")"), (N, "(")]:
            return None
        return level + (1 if bracket == "(" else -1)

    balanced = attest.Automaton(start=0, step=step, output=lambda level: level == 0)
    return attest.Claim(model, attest.Task(N, balanced))


if __name__ == "__main__":
    print(attest.table(dyck1, N=[2, 4, 6, 8, 10], formats=["e5m2", "bf16"]))
