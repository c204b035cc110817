"""Runs the attention that train.py made on its test inputs, at each precision, in exact arithmetic.

The errors are certified upper bounds for those inputs. They are a sample, and not a proof.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy

import attest

FORMATS: dict[str, dict[str, Any]] = {
    **{f"F={bits}": {"frac": bits} for bits in (2, 4, 6, 8, 12)},
    **{name: {"format": name} for name in ("e4m3", "bf16", "exact")},
}
WEIGHTS = ("phi.weight", "phi.bias", "query.weight", "key.weight", "value.weight")
DECIMALS = 4


class Errors(NamedTuple):
    squared: list[Fraction] | None
    """For each position, at least the squared distance to the mean. None after an overflow."""
    bits: int | None


def claim_on(weights: list[Any], elements: Any, means: list[list[Fraction]]) -> attest.Claim:
    """The claim has one input, whose embeddings are these elements."""
    phi, bias, query, key, value = weights
    nothing = [attest.zeros(len(elements[0]))]
    # A format rounds a head's weights, but not the constants inside an MLP. So φ's matrix is the
    # value map of a head that sees only its own position.
    own = attest.Head(nothing, nothing, attest.Affine(phi, bias), window=1)
    layers = [
        attest.Attention(own, mlp=lambda x: [attest.relu(each) for each in x]),
        attest.Attention(attest.Head(query, key, value)),
    ]
    model = attest.Model(1, lambda _, position: elements[position - 1], layers)
    return attest.Claim(model, attest.Task(len(elements), lambda _: means))


def squared_distance(enclosures: list[dict[str, str]], mean: list[Fraction]) -> Fraction:
    farthest = [
        max(abs(Fraction(end) - wanted) for end in ends.values())
        for ends, wanted in zip(enclosures, mean, strict=True)
    ]
    return sum((each * each for each in farthest), Fraction(0))


def errors_on(weights: list[Any], elements: Any, subsets: Any) -> dict[str, Errors]:
    data_width = len(weights[-1])
    data = [[Fraction(each) for each in element[:data_width]] for element in elements.tolist()]
    means = [
        [sum((data[j][d] for j in subset), Fraction(0)) / len(subset) for d in range(data_width)]
        for subset in subsets
    ]
    claim = claim_on(weights, elements, means)
    found = {}
    for name, stored_as in FORMATS.items():
        run = attest.evaluate(claim, [1] * len(elements), **stored_as).to_dict()
        squared = None if "fault" in run else list(map(squared_distance, run["values"], means))
        found[name] = Errors(squared, run["format"].get("bits"))
    return found


def rounded_up(number: Fraction, root: bool = False) -> str:
    """With `root`, the square root of the number."""
    units = math.ceil(number * 10 ** (2 * DECIMALS if root else DECIMALS))
    if root and units > 0:
        units = math.isqrt(units - 1) + 1
    return f"{units // 10**DECIMALS}.{units % 10**DECIMALS:0{DECIMALS}}"


def print_table(by_input: list[dict[str, Errors]]) -> None:
    print("| Format | Bits | Mean squared error | Largest error |\n|---|--:|--:|--:|")
    for name in FORMATS:
        runs = [errors[name] for errors in by_input]
        bits = max(run.bits or 0 for run in runs) or ""
        if overflows := sum(run.squared is None for run in runs):
            print(f"| {name} | {bits} | overflows on {overflows} inputs | |")
            continue
        squared = [each for run in runs for each in run.squared or []]
        mean = sum(squared, Fraction(0)) / len(squared)
        print(f"| {name} | {bits} | {rounded_up(mean)} | {rounded_up(max(squared), root=True)} |")
    print(f"\nCertified upper bounds on {len(by_input)} test inputs: a sample, and not a proof.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as given to train.py")
    parser.add_argument("--inputs", type=int, help="use only the first so many")
    given = parser.parse_args()
    if given.inputs is not None and given.inputs < 1:
        parser.error("give at least 1 input")
    try:
        with numpy.load(given.folder / "attention.npz") as saved:
            if saved["version"] != 1:
                raise ValueError(f"it has version {saved['version']}, and this script reads 1")
            weights = [saved[name] for name in WEIGHTS]
            inputs, subsets = saved["inputs"][: given.inputs], saved["subsets"]
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        parser.exit(2, f"cannot use {given.folder}/attention.npz from train.py: {error}\n")
    with ProcessPoolExecutor() as pool:
        print_table(list(pool.map(partial(errors_on, weights), inputs, subsets)))


if __name__ == "__main__":
    main()
