"""What was run on the emulator, with its results. `differences` runs it again on a device."""

import itertools
import math
import os
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gpu_kit.shipped.store import thawed

from ptxtool.run import KernelError, Module, launch

_FAULTS = (1, 134)  # a GPU words these differently, and may lose the output before them
_APPROXIMATE = {"rtol": 2e-3, "atol": 1e-4, "equal_nan": True}


class Launch(NamedTuple):
    kernel: str
    shape: dict
    before: list
    after: list
    status: int = 0  # of the fault that it ends with


class Write(NamedTuple):
    variable: str
    data: bytes


class Kernels(NamedTuple):
    image: str
    steps: list
    tolerance: float

    def differences(self, image, device):
        with Module(image, device=device) as module:
            for step in self.steps:
                if isinstance(step, Write):
                    module.write(*step)
                else:
                    yield from (f"{step.kernel}: {each}" for each in self._launch(module, step))

    def _launch(self, module, step):
        arguments = [*map(thawed, step.before)]
        try:
            module.launch(step.kernel, *arguments, **step.shape)
        except KernelError as error:
            if error.status != step.status:
                raise
            return
        if step.status:
            yield "it should have faulted"
        for number, pair in enumerate(zip(arguments, map(thawed, step.after), strict=True), 1):
            got, want = (np.ravel(each) for each in pair)
            is_same = got == want
            if got.dtype.kind == "f":
                is_same = np.isclose(got, want, self.tolerance, 0, equal_nan=True)
            for at in np.flatnonzero(~is_same)[:1]:
                yield f"argument {number} has {got[at]} at {at}, not {want[at]}"


class Form(NamedTuple):
    text: str
    width: int
    infinity: int  # a larger magnitude is a NaN, whose other bits are the hardware's choice
    sources: int

    def agrees(self, got, want):
        if ".approx" in self.text or ".full" in self.text:
            reals = (
                each.astype(f"u{self.width // 8}").view(f"f{self.width // 8}")
                for each in (got, want)
            )
            return np.isclose(*reals, **_APPROXIMATE)
        if not self.infinity:
            return got == want
        magnitude, infinity = np.uint64(2 ** (self.width - 1) - 1), np.uint64(self.infinity)
        return (got == want) | (got & magnitude > infinity) & (want & magnitude > infinity)


class Instructions(NamedTuple):
    """A thread for each row of operands. A row is five words, and the first is the result."""

    image: str
    forms: list
    rows: object
    is_defined: object

    def differences(self, image, device):
        want = thawed(self.rows)
        got = want.copy()
        got[..., 0] = 0
        launch(image, "k", got, block=got.shape[1], device=device)
        for form, ours, rows, counts in zip(
            self.forms, got, want, thawed(self.is_defined), strict=True
        ):
            wrong = np.flatnonzero(counts & ~form.agrees(ours[:, 0], rows[:, 0]))
            for at in wrong[:1]:
                expected, *operands = map(hex, rows[at, : 1 + form.sources])
                yield (
                    f"{form.text} of {', '.join(operands)} is {ours[at, 0]:#x}, not {expected}"
                    f" ({len(wrong)} of {len(rows)} rows differ)"
                )


class HostProgram(NamedTuple):
    image: str  # what it carries, which tells the GPUs that it is for
    compressed: bytes

    def differences(self, image, device):
        with tempfile.TemporaryDirectory() as folder:
            (program := Path(folder, "program")).write_bytes(zlib.decompress(self.compressed))
            program.chmod(0o700)
            done = subprocess.run([program], capture_output=True, text=True, errors="replace")
        if done.returncode:
            yield f"its status is {done.returncode}: {done.stderr[-300:]}"


class Program(NamedTuple):
    image: str
    options: list
    arguments: list
    environment: dict
    files: dict
    stdin: str
    status: int
    stdout: str
    stderr: str
    tolerance: float
    ignoring: str  # a pattern for what changes from run to run

    def differences(self, image, device):
        with tempfile.TemporaryDirectory() as folder:
            for name, data in {**self.files, "program": image}.items():
                Path(folder, name).write_bytes(data)
            loader = sys.executable, "-m", "ptxtool", "run", f"--device={device}", *self.options
            done = subprocess.run(
                [*loader, "program", *self.arguments],
                cwd=folder,
                env=os.environ | self.environment,
                input=self.stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        if done.returncode != self.status:
            yield f"its status is {done.returncode}, not {self.status}: {done.stderr[-300:]}"
        elif self.status not in _FAULTS:
            yield from itertools.islice(self._lines(done.stdout, self.stdout), 3)
            yield from itertools.islice(self._lines(done.stderr, self.stderr), 3)

    def _lines(self, *texts):
        order = sorted if self.options else list  # several threads print in any order
        steady = (re.sub(self.ignoring, "", text).replace("-nan", "nan") for text in texts)
        lines = (order(text.splitlines()) for text in steady)
        for got, want in itertools.zip_longest(*lines, fillvalue="(nothing)"):
            words = itertools.zip_longest(got.split(), want.split(), fillvalue="")
            if got != want and not (self.tolerance and all(map(self._is_near, words))):
                yield f"it prints {got[:200]!r}, not {want[:200]!r}"

    def _is_near(self, pair):
        try:
            return pair[0] == pair[1] or math.isclose(*map(float, pair), rel_tol=self.tolerance)
        except ValueError:
            return False
