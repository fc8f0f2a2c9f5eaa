"""What an H100 computed where it departs from the PTX ISA, or where that is silent."""

from collections import defaultdict
from pathlib import Path

import pytest
from run.forms import ROWS, Form, mismatches

RECORDING = Path(__file__).parent / "recorded" / "h100_instructions.tsv"


def replayed(text, rows):
    operands = iter([each for row in rows for each in row[:-1]])
    results = {row[:-1]: row[-1] for row in rows}
    sources = [(32, lambda _: next(operands))] * (len(rows[0]) - 1)
    return Form(text, 32, sources, lambda *given: results[given])


@pytest.mark.gpu_kit("instructions")
def test_every_row(tier):
    forms = defaultdict(list)
    for line in RECORDING.read_text().splitlines():
        text, _, numbers = line.partition("\t")
        forms[text].append(tuple(int(each, 16) for each in numbers.split()))
    assert {len(rows) for rows in forms.values()} == {ROWS}
    assert mismatches([replayed(*each) for each in forms.items()]) == {}
