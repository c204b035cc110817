"""Seeded random model files of version 1, each with commands to run on it.

tests/data/release-1 holds answers by seed, so a seed must go on giving the same file. Put what a
later version can say in a generator of its own.
"""

import json

from . import families
from .commands import commands_for
from .dice import Dice
from .tasks import any_claim

_MAKERS = [
    *[any_claim] * 12,
    *[families.matcher] * 3,
    families.search,
    families.majority,
    families.machine,
    families.delayed_copy,
    families.closed_walk,
    *[families.averaging] * 2,
]


def random_case(seed):
    """The file's name, its text, and the arguments of each command."""
    dice = Dice(seed)
    document = {"attest_model": 1, **dice.pick(*_MAKERS)(dice)}
    if dice.chance(20):
        fixed = {"name": "fixed", "fraction_bits": dice.between(0, 9)}
        document["format"] = dice.pick(fixed, fixed, {"name": "bf16"}, {"name": "exact"})
    if dice.chance(10):
        document["note"] = f"seed {seed}"
    name = f"seed-{seed}.json"
    return name, json.dumps(document) + "\n", commands_for(dice, name, document)
