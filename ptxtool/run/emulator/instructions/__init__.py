"""What each instruction means, from the PTX ISA. Importing a module adds its rules to the table."""

from ptxtool.run.emulator.instructions import (  # noqa: F401
    atomic,
    bits,
    collective,
    compare,
    control,
    convert,
    floating,
    integer,
    movement,
)
from ptxtool.run.emulator.instructions.table import decode

__all__ = ["decode"]
