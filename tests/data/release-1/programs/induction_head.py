"""A two-layer induction head: on … A B … A, it predicts B. Prints its precision as LaTeX."""

import attest
from attest import Attention, Head, one_hot, zeros


def induction(N: int, V: int) -> attest.Claim:
    c = attest.ln(4 * N)
    # The stream is the token, and then room for the token before it. The blank precedes the first.
    previous_token = Head(
        query=lambda x: 0,
        key=lambda x: 0,
        value=lambda x: [*zeros(V), *x[:V]],
        window=2,
        age_bias={0: -c, 1: c},
    )
    copy = Head(query=lambda x: x[:V], key=lambda x: x[V:], value=lambda x: x[:V], scale=c)
    model = attest.Model(
        tokens=V,
        embedding=lambda token: one_hot(2 * V, token - 1),
        layers=[Attention(previous_token, residual=True), Attention(copy)],
        blank=zeros(2 * V),
        classes=V,
    )
    task = attest.Task(
        length=N,
        rule=lambda x: x[x.index(x[-1]) + 1],
        at=N,
        promise=lambda x: x.count(x[-1]) == 2,  # the last token has been seen exactly once before
    )
    return attest.Claim(model, task)


if __name__ == "__main__":
    print(attest.table(induction, N=range(3, 7), V=[3, 4]).latex())
