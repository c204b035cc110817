"""Commands on every built-in construction at several sizes, and on the bounds."""

# Each construction's sizes, and an input for the first of them.
_SIZES = {
    "match2": (["N=5 M=7", "N=6 M=8", "N=1 M=1", "N=4 M=12 c=30", "N=1000000 M=13"], "1,1,1,2,5"),
    "match3": (["N=4 M=7", "N=2 M=3", "N=5 M=8", "N=3 M=5 c=9/2", "N=1000 M=5"], "1,2,4,4"),
    "qsa-rip": (
        ["N=4 q=2 keys=hadamard", "N=8 q=2", "N=7 q=3 keys=hadamard queries=lp", "N=6 m=16 seed=3"],
        "1,3;2,4 --data=1,0;-1,0;0,1;0,0",
    ),
    "qsa-cyclic": (["N=3 q=2", "N=8 q=1", "N=10 q=3 eps=1/100"], "1,3;2,3 --data=1;-1;1/2"),
    "match3-bigram": (["N=3 M=3", "N=4 M=5", "N=4 M=3 c=12"], "1,2,3"),
    "match3-local": (["N=3 M=3", "N=4 M=5 K=1", "N=4 M=3 K=2 seed=2"], "1,2,3"),
    "match3-deep": (["N=3 M=3", "N=4 M=4 pairs=3", "N=3 M=4 pairs=1 c=3"], "1,1,2"),
    "match3-restricted": (["N=5 M=6", "N=7 M=8", "N=5 M=7 c=20"], "1,2,3,4,5"),
    "directed-cycle3": (["N=3", "N=2", "N=3 c=3"], "010,001,100"),
    "cycle5": (["N=2", "N=3", "N=3 c=4"], "01,10"),
    "hybrid-lookup": (["N=5 m=3", "N=all m=2", "N=all m=3 w=2", "N=all m=3 T=1"], "aabab"),
    "selective-copy": (["N=3 lags=0,1", "N=all lags=0,1", "N=all lags=0,2 w=2"], "ab1"),
    "decode-recall": (["N=4", "N=5 bits=1", "N=4 w=2", "N=all w=2"], "aba0"),
}
_FORMATS = ["--frac 0", "--frac 3", "--frac 9", "--format bf16", "--format e4m3", "--format exact"]
_METHODS = ["enumerate", "multisets", "bounds", "closure", "subsets"]
_LIMITS = "--max-steps 1e9 --working-bits 256 --threads 1"
_OTHERS = """\
list
errata
table
table match2 N=2..4 M=3,5 --tune --format bf16,e4m3
table qsa-rip N=4,8 q=2 keys=random keys=hadamard --widths
precision match2 N=3 M=5 --tune
precision match3 N=3 M=3 --tune
precision directed-cycle3 N=2 --tune
check qsa-rip N=8 q=2 --frac 2 --delta
bound
bound --compare
bound disjointness
bound qsa-width
bound qsa-mlp
bound qsa-rnn
bound qsa-geometry
bound match3-layer
bound congest
bound congest N=8 split=left
bound cycle5
bound directed-cycle3
bound recurrent-states
bound attention-window
bound attention-window task=hybrid-lookup N=6 w=4
"""


def built_in_commands():
    lines = []
    for name, (sizes, typed) in _SIZES.items():
        lines += [f"eval {name} {sizes[0]} {each} --input {typed}" for each in _FORMATS]
        for size in sizes:
            checks = [*_FORMATS, "--frac 2 --count", *(f"--frac 7 --method {m}" for m in _METHODS)]
            lines += [f"check {name} {size} {each} {_LIMITS}" for each in checks]
            lines += [f"precision {name} {size} --max-bits 40 {_LIMITS}", f"export {name} {size}"]
    return [line.split() for line in lines + _OTHERS.splitlines()]
