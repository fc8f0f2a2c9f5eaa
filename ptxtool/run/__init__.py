"""Runs device code: on a GPU through the driver, or on the CPU through an emulator of PTX."""

from ptxtool.errors import KernelError, NoGpu
from ptxtool.run.kernels import Module, launch

__all__ = ["KernelError", "Module", "NoGpu", "launch"]
