"""The data, the three networks and the training of Sanford, Hsu and Telgarsky's Appendix D."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

LENGTH = 20
SUBSET_SIZE = 3
DATA_WIDTH = 4
POSITION_WIDTH = math.ceil(1 + 2 * math.log(LENGTH))
ELEMENT_WIDTH = DATA_WIDTH + (SUBSET_SIZE + 1) * POSITION_WIDTH
EXAMPLES = 1000
BATCH = 32
CURVE_POINTS = 40


class Examples(NamedTuple):
    inputs: Tensor
    """By example and position: the datum, the position's code, and the codes of its subset."""
    subsets: Tensor
    targets: Tensor


def on_sphere(*shape: int) -> Tensor:
    return nn.functional.normalize(torch.randn(*shape), dim=-1)


def draw_examples(codes: Tensor) -> Examples:
    data = on_sphere(EXAMPLES, LENGTH, DATA_WIDTH)
    subsets = torch.rand(EXAMPLES, LENGTH, LENGTH).argsort()[..., :SUBSET_SIZE]
    inputs = torch.cat([data, codes.expand(EXAMPLES, -1, -1), codes[subsets].flatten(2)], dim=-1)
    chosen = data[torch.arange(EXAMPLES).reshape(-1, 1, 1), subsets]
    return Examples(inputs, subsets, chosen.mean(dim=2))


def training_and_test_examples() -> tuple[Examples, Examples]:
    """The same on every call. Both sets share the positions' codes."""
    torch.manual_seed(0)
    codes = on_sphere(LENGTH, POSITION_WIDTH)
    return draw_examples(codes), draw_examples(codes)


class Attention(nn.Module):
    """softmax(φ(X)·Q·Kᵀ·φ(X)ᵀ)·φ(X)·V, where φ is one ReLU layer."""

    def __init__(self, width: int = 100) -> None:
        super().__init__()
        self.phi = nn.Linear(ELEMENT_WIDTH, width)
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, DATA_WIDTH, bias=False)

    def weights_and_values(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.phi(inputs).relu()
        return (self.query(hidden) @ self.key(hidden).mT).softmax(dim=-1), self.value(hidden)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.matmul(*self.weights_and_values(inputs))


class Lstm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.states = nn.LSTM(ELEMENT_WIDTH, width, num_layers=2, batch_first=True)
        self.readout = nn.Linear(width, DATA_WIDTH)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.readout(self.states(inputs)[0])


def mlp(width: int = 256) -> nn.Module:
    return nn.Sequential(
        nn.Flatten(),
        nn.Linear(LENGTH * ELEMENT_WIDTH, width),
        nn.ReLU(),
        nn.Linear(width, LENGTH * DATA_WIDTH),
        nn.Unflatten(1, (LENGTH, DATA_WIDTH)),
    )


def errors(network: nn.Module, inputs: Tensor, targets: Tensor) -> Tensor:
    """For each example, the squared distance to the target, averaged over positions."""
    return (network(inputs) - targets).square().sum(dim=-1).mean(dim=-1)


@dataclass
class Run:
    steps: list[int] = field(default_factory=list)
    training_errors: list[float] = field(default_factory=list)
    test_errors: list[float] = field(default_factory=list)
    parameters: list[dict[str, Tensor]] = field(default_factory=list)
    """After the first, second and last of `steps`."""


def train(name: str, seed: int, steps: int, lstm_width: int) -> Run:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # a sharp softmax makes many, and they are slow
    training, test = training_and_test_examples()
    torch.manual_seed(seed)
    network = Attention() if name == "attention" else mlp() if name == "MLP" else Lstm(lstm_width)
    optimiser = torch.optim.Adam(network.parameters())
    run = Run()
    for step in range(steps + 1):
        if step % math.ceil(steps / CURVE_POINTS) == 0 or step == steps:
            with torch.no_grad():
                run.steps.append(step)
                for curve, examples in (run.training_errors, training), (run.test_errors, test):
                    curve.append(errors(network, examples.inputs, examples.targets).mean().item())
            run.parameters[2:] = [{key: each.clone() for key, each in network.state_dict().items()}]
        batch = torch.randint(EXAMPLES, (BATCH,))
        optimiser.zero_grad()
        errors(network, training.inputs[batch], training.targets[batch]).mean().backward()
        optimiser.step()
    return run
