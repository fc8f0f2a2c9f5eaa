"""Runs PTX on the CPU.

A `context` is an address space, in which `loaded` modules run their launches.
`jit` compiles each `function` at its first call: `translate/` turns its PTX into LLVM IR, by the
rules in `instructions/`. A thread runs that code on a stack of its own until it has to wait, and
the C in `native/` then picks the next. `cores` runs that C, and takes its `requests` to Python.
`abi` is what they all agree on.
"""

from ptxtool.emulator.machine import Emulator

__all__ = ["Emulator"]
