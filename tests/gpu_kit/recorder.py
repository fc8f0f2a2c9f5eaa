"""Keeps what the tests with the mark `gpu_kit` run on the emulator, and what came of it.

The tests go on checking those results as ever, so the kit expects only what is known to be right.
"""

import re
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from gpu_kit.oldest import for_the_oldest_gpu
from gpu_kit.shipped import cases
from gpu_kit.shipped.store import Entry, frozen
from gpu_kit.shipped.timing import Timing

from ptxtool.run import KernelError, Module

active = None  # the recorder of the test that is running


@contextmanager
def paused(when=True):
    """For results that a GPU may choose."""
    global active
    kept, active = active, None if when else active
    try:
        yield
    finally:
        active = kept


class Recorder:
    def __init__(self, store, test, area, *, tolerance=0.0, files=None, ignoring=""):
        self._store, self._test, self._area = store, test, area
        self._tolerance, self._files, self._ignoring = tolerance, files or {}, ignoring
        self._steps = {}  # of each module

    def watch_modules(self, monkeypatch):
        launch, write = Module.launch, Module.write

        def launch_and_note(module, kernel, *arguments, **shape):
            before, status = [*map(frozen, arguments)], 0
            try:
                return launch(module, kernel, *arguments, **shape)
            except KernelError as error:
                status = error.status
                raise
            finally:
                self._note(
                    module, cases.Launch(kernel, shape, before, [*map(frozen, arguments)], status)
                )

        def write_and_note(module, variable, value):
            write(module, variable, value)
            self._note(module, cases.Write(variable, bytes(value)))

        monkeypatch.setattr(Module, "launch", launch_and_note)
        monkeypatch.setattr(Module, "write", write_and_note)

    def _note(self, module, step):
        if active and module.device.startswith("CPU"):
            self._steps.setdefault(module, []).append(step)

    def finish(self):
        for module, steps in self._steps.items():
            image = self._store.add_image(for_the_oldest_gpu(module._image.data))
            self._add(cases.Kernels(image, steps, self._tolerance))

    def program(self, words, done, *, cwd=Path(), env=(), stdin="", **_):
        """`words` follow "ptxtool run"."""
        at = next(n for n, word in enumerate(words) if (cwd / word).is_file())
        if words[at] == sys.executable:  # the same run again, through a driver
            return
        options = re.sub(r"--device[ =]\w+", "", " ".join(words[:at])).split()
        given = options, words[at + 1 :], dict(env), self._files, stdin
        stderr = re.sub(r"\Aptxtool: running on .*\n", "", done.stderr)
        image = self._store.add_image((cwd / words[at]).read_bytes())
        results = done.returncode, done.stdout, stderr
        self._add(cases.Program(image, *given, *results, self._tolerance, self._ignoring))

    def host_program(self, program, image):
        """One that checks itself, and that only a GPU can run."""
        self._add(cases.HostProgram(self._store.add_image(image), zlib.compress(program)))

    def instructions(self, ptx, forms, rows):
        rows = np.reshape(rows, (len(forms), -1, 5))
        is_defined = [
            [form.expected(*row[1 : 1 + len(form.sources)]) is not None for row in own.tolist()]
            for form, own in zip(forms, rows, strict=True)
        ]
        kept = [cases.Form(f.text, f.width, f.infinity, len(f.sources)) for f in forms]
        image = self._store.add_image(ptx)
        self._add(cases.Instructions(image, kept, frozen(rows), frozen(is_defined)))

    def timing(self, ours, nvccs, *work):
        self._add(Timing(self._store.add_image(ours), self._store.add_image(nvccs), *work))

    def _add(self, case):
        self._store.add(Entry(self._area, self._test, case))
