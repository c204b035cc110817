"""Trains attention, an MLP and an LSTM on sparse averaging. It needs PyTorch and Matplotlib.

The folder gets curves.png, maps.png, and attention.npz for certify.py.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy
from experiment import Run, train, training_and_test_examples
from figures import COLOURS, draw_curves, draw_maps


def print_final_errors(runs: dict[str, list[Run]]) -> None:
    print("| Network | Training error | Test error |\n|---|--:|--:|")
    for name, of_network in runs.items():
        finals = numpy.array([(run.training_errors[-1], run.test_errors[-1]) for run in of_network])
        spans = [f"{errors.min():.4f} to {errors.max():.4f}" for errors in finals.T]
        print(f"| {name} | {' | '.join(spans)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=40_000, help="as in the paper")
    parser.add_argument("--runs", type=int, default=3, help="the paper has 5")
    parser.add_argument("--lstm-width", type=int, default=64, help="the paper has 800")
    given = parser.parse_args()
    if given.steps < 2 or given.runs < 1 or given.lstm_width < 1:
        parser.error("give at least 2 steps, 1 run and a width of 1")
    given.folder.mkdir(parents=True, exist_ok=True)

    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        seeds = range(1, given.runs + 1)
        started = {
            name: [pool.submit(train, name, seed, given.steps, given.lstm_width) for seed in seeds]
            for name in COLOURS
        }
        runs = {name: [each.result() for each in futures] for name, futures in started.items()}

    training, test = training_and_test_examples()
    first = runs["attention"][0]
    draw_curves(runs, given.folder / "curves.png")
    draw_maps(first, training, given.folder / "maps.png")
    numpy.savez(
        given.folder / "attention.npz",
        version=1,
        inputs=test.inputs,
        subsets=test.subsets,
        **first.parameters[-1],
    )
    print_final_errors(runs)


if __name__ == "__main__":
    main()
