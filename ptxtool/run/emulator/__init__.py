"""Runs PTX on the CPU.

A `context` is an address space, in which `loaded` modules run their launches.
`jit` compiles each function at its first call: `translate/` turns its PTX into LLVM IR, by the
rules in `instructions/`. A thread runs that code on a stack of its own until it has to wait or
needs the host. It then stops, and `scheduler` takes over. `abi` is what the two sides agree on.
"""

from ptxtool.run.emulator.machine import Emulator

__all__ = ["Emulator"]
