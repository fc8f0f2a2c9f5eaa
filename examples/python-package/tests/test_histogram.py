import random

from gpu_stats import histogram


def test_counts_every_byte():
    data = random.Random(1).randbytes(10_000)
    assert histogram(data) == [data.count(value) for value in range(256)]
