"""Runs many instructions on many operands in one kernel, and compares with a reference."""

import random
from array import array
from collections.abc import Callable
from typing import NamedTuple

from run.kit import assembled, kernel

from ptxtool.run import launch

ROWS = 192
_REGISTERS = {1: "%p", 8: "%h", 16: "%h", 32: "%r", 64: "%d"}


class Form(NamedTuple):
    text: str  # an opcode, or instructions in which {0} is the result and {1}... the sources
    width: int  # of the result
    sources: list  # (width, a function that draws its bits)
    expected: Callable  # the bits, None if any will do, or a test of the bits


def _instructions(form, at):
    lines, names = [], [f"{_REGISTERS[form.width]}0"]
    for index, (width, _) in enumerate(form.sources, 1):
        names.append(f"{_REGISTERS[width]}{index}")
        loaded = f"%r{index}" if width == 1 else names[-1]
        lines.append(f"ld.global.b{32 if width == 1 else width} {loaded}, [%own+{at + 8 * index}];")
        lines += [f"setp.ne.b32 {names[-1]}, {loaded}, 0;"] * (width == 1)
    plain = f"{form.text} {', '.join(names)}"
    lines.append((form.text.format(*names) if " " in form.text else plain) + ";")
    if form.width == 1:
        return [*lines, f"selp.b32 %r0, 1, 0, %p0; st.global.b32 [%own+{at}], %r0;"]
    return [*lines, f"st.global.b{form.width} [%own+{at}], {names[0]};"]


def mismatches(forms):
    draw = random.Random(7)
    lines, data = ["mad.wide.u32 %own, %t, 40, %out;"], array("Q")
    for form in forms:
        lines += _instructions(form, 8 * len(data))
        for _ in range(ROWS):
            data.extend([0, *(source(draw) for _, source in form.sources), 0, 0, 0][:5])
    launch(assembled(kernel("\n".join(lines))), "k", data, block=ROWS, device="cpu")
    wrong = {}
    for index, form in enumerate(forms):
        for at in range(5 * ROWS * index, 5 * ROWS * (index + 1), 5):
            got, *operands = data[at : at + 1 + len(form.sources)]
            want = form.expected(*operands)
            if want is None or (want(got) if callable(want) else got == want % 2**form.width):
                continue
            shown = "another" if callable(want) else hex(want % 2**form.width)
            wrong[form.text] = f"{[*map(hex, operands)]} gave {got:#x}, not {shown}"
    return wrong
