"""Random choices that are the same in every version of Python."""

import random


class Dice:
    def __init__(self, seed):
        # Python promises a lasting sequence of random() alone, and not of choice() or randrange().
        self._next = random.Random(seed).random

    def between(self, least, most):
        return least + int(self._next() * (most - least + 1))

    def chance(self, percent):
        return self.between(1, 100) <= percent

    def pick(self, *options):
        return options[self.between(0, len(options) - 1)]

    def some(self, options, count=None):
        """At least one, in their order."""
        kept = list(options)
        count = count or self.between(1, len(kept))
        while len(kept) > count:
            del kept[self.between(0, len(kept) - 1)]
        return kept
