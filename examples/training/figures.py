"""The error curves and the attention maps: Figures 6 and 2 of the paper."""

from pathlib import Path

import numpy
from experiment import LENGTH, Attention, Examples, Run, errors
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

COLOURS = {"attention": "#0072B2", "MLP": "#D55E00", "LSTM": "#009E73"}


def draw_curves(runs: dict[str, list[Run]], path: Path) -> None:
    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, of_network in runs.items():
        steps = of_network[0].steps
        for part, style, curves in (
            ("training", "--", numpy.array([run.training_errors for run in of_network])),
            ("test", "-", numpy.array([run.test_errors for run in of_network])),
        ):
            colour = COLOURS[name]
            axes.plot(steps, curves.mean(axis=0), style, color=colour, label=f"{name}, {part}")
            axes.fill_between(steps, curves.min(0), curves.max(0), color=colour, alpha=0.2, lw=0)
    axes.set(xlabel="steps of Adam", ylabel="mean squared error", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    figure.savefig(path, dpi=120)


def draw_maps(run: Run, training: Examples, path: Path) -> None:
    """On the training example whose final error is the median. Each row's subset is outlined."""
    network = Attention().requires_grad_(False)
    network.load_state_dict(run.parameters[-1])
    example = errors(network, training.inputs, training.targets).median(dim=0).indices
    figure = Figure(figsize=(9, 3.1), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    for axes, step, parameters in zip(panels, [*run.steps[:2], run.steps[-1]], run.parameters):
        network.load_state_dict(parameters)
        weights, _ = network.weights_and_values(training.inputs[example])
        edges = (0.5, LENGTH + 0.5, LENGTH + 0.5, 0.5)
        image = axes.imshow(weights.numpy(), cmap="Blues", vmin=0, vmax=0.5, extent=edges)
        for row, subset in enumerate(training.subsets[example].tolist()):
            for column in subset:
                corner = (column + 0.5, row + 0.5)
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, color=COLOURS["MLP"], lw=0.8))
        ticks = [1, *range(5, LENGTH + 1, 5)]
        axes.set(title=f"after {step:,} steps", xlabel="position seen", xticks=ticks, yticks=ticks)
    panels[0].set_ylabel("position asking")
    figure.colorbar(image, ax=panels, label="attention weight", extend="max", shrink=0.8)
    figure.savefig(path, dpi=120)
