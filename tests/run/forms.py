"""Runs many instructions on many operands in one kernel, and compares with a reference."""

import random
from array import array
from collections.abc import Callable
from typing import NamedTuple

from gpu_kit import recorder
from gpu_kit.oldest import TARGETS, refused_lines, retargeted
from run.kit import assembled, kernel

from ptxtool.run import launch

ROWS = 192
_REGISTERS = {1: "%p", 8: "%h", 16: "%h", 32: "%r", 64: "%d"}


class Form(NamedTuple):
    text: str  # an opcode, or instructions in which {0} is the result and {1}... the sources
    width: int  # of the result
    sources: list  # (width, a function that draws its bits)
    expected: Callable  # the bits, None if any will do, or a test of the bits
    infinity: int = 0  # the largest magnitude that is no NaN, if the result is a float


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


def _kernel(forms):
    """Each form has a line, and these are the last but two."""
    lines = (" ".join(_instructions(form, 40 * ROWS * n)) for n, form in enumerate(forms))
    return kernel("\n".join(["mad.wide.u32 %own, %t, 40, %out;", *lines]))


def _computed(ptx, forms):
    draw, data = random.Random(7), array("Q")
    for form in forms:
        for _ in range(ROWS):
            data.extend([0, *(source(draw) for _, source in form.sources), 0, 0, 0][:5])
    with recorder.paused():
        launch(assembled(ptx), "k", data, block=ROWS, device="cpu")
    return data


def _by_oldest_target(forms):
    for target in TARGETS:
        ptx = retargeted(_kernel(forms), target)
        first, refused = ptx.count(b"\n") - len(forms) - 1, refused_lines(ptx)[0]
        taken = [form for line, form in enumerate(forms, first) if line not in refused]
        if taken:
            yield retargeted(_kernel(taken), target), taken
        forms = [form for form in forms if form not in taken]
    assert not forms, [form.text for form in forms]


def mismatches(forms):
    wrong = {}
    for ptx, some in _by_oldest_target(forms):
        data = _computed(ptx, some)
        wrong |= _wrong(some, data)
        if recorder.active:
            recorder.active.instructions(ptx, some, data)
    return wrong


def _wrong(forms, data):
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
