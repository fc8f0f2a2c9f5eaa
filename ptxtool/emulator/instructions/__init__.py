"""What each instruction means, from the PTX ISA. Importing a module adds its rules to the table."""

from ptxtool.emulator.instructions import (  # noqa: F401
    asynchronous,
    atomic,
    bits,
    collective,
    compare,
    control,
    convert,
    floating,
    integer,
    movement,
    ordering,
    tensor,
    video,
)
from ptxtool.emulator.instructions.table import decode

__all__ = ["decode"]
