"""How much of each generator a run tries: a little by default, or SEEDS=1000 pytest tests/generated."""

import os

ASKED = int(os.environ.get("SEEDS", 0))


def batches(size, by_default):
    """Seeds, several to a program."""
    count = ASKED or by_default
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
