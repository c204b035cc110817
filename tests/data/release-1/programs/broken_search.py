"""A model that is wrong on purpose. It should say whether the input holds an x.

Its temperature does not grow with N, so enough other letters drown out a single x.
"""

import attest


def search(N: int, c: attest.Expr | int) -> attest.Claim:
    head = attest.Head(query=lambda x: c, key=lambda x: x[0], value=lambda x: x[0])
    layer = attest.Attention(head, mlp=lambda x: x[0] >= 0.5)
    model = attest.Model("abx", lambda letter: [letter == "x"], [layer])
    task = attest.Task(N, attest.Exists(lambda row, other: other.token == "x"))
    return attest.Claim(model, task, name=f"search N={N}")


if __name__ == "__main__":
    print(attest.check(search(N=8, c=2), frac=8), end="\n\n")
    broken = attest.check(search(N=9, c=2), frac=8, count=True)
    print(broken, end="\n\n")
    print("With c = ln 2N:", attest.check(search(N=9, c=attest.ln(18)), frac=8), sep="\n")
