"""Gives tests the code blocks of the manual, and notes which of them some test runs."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TESTED = set()


def code_blocks(page):
    """Each block's language and text."""
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S)


def shown(page, start):
    (block,) = [text for _, text in code_blocks(page) if text.startswith(start)]
    TESTED.add(block)
    return block


def runs(page, start):
    """Passes the block that starts so to a test, as `commands`."""
    return pytest.mark.parametrize("commands", [shown(page, start)], ids=[""])
