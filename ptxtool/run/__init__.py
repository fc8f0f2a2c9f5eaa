"""Runs device code: on a GPU through the driver, or on the CPU through an emulator of PTX."""

from ptxtool.run.kernels import Module, launch
from ptxtool.support.errors import KernelError, NoGpu

__all__ = ["KernelError", "Module", "NoGpu", "launch"]
