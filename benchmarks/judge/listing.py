"""Kernels' machine code, as cuobjdump lists it."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from ptxtool.support.demangle import demangle
from ptxtool.toolkit.cuda import find_toolkit

_INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(@!?\w+\s+)?([\w.]+)\s*([^;]*);")
_USAGE = re.compile(r"Function (\S+):\s+REG:(\d+) STACK:(\d+) .*CONSTANT\[0\]")
_WIDTHS = {"128": 16, "64": 8, "U16": 2, "S16": 2, "U8": 1, "S8": 1}


class Instruction(NamedTuple):
    address: int
    name: str
    modifiers: list[str]
    operands: str
    is_guarded: bool

    @property
    def width(self) -> int:
        """Of an access to memory, in bytes."""
        return next((_WIDTHS[each] for each in self.modifiers if each in _WIDTHS), 4)

    @property
    def registers(self) -> list[int]:
        return [int(each) for each in re.findall(r"\bR(\d+)", self.operands)]

    @property
    def target(self) -> int | None:
        found = re.search(r"0x([0-9a-f]+)\s*$", self.operands)
        return int(found[1], 16) if found and self.name in ("BRA", "CALL") else None


class Kernel(NamedTuple):
    name: str
    registers: int
    stack: int
    code: list[Instruction]


def kernels_in(path: Path, gpu: int = 90) -> dict[str, Kernel]:
    """Of a cubin, a fatbin, an object or a program."""
    cuobjdump = find_toolkit().root / "bin" / "cuobjdump"
    command = cuobjdump, "-sass", "-res-usage", f"-arch=sm_{gpu}", path
    text = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    usage = {
        symbol: (int(registers), int(stack)) for symbol, registers, stack in _USAGE.findall(text)
    }
    found = {}
    for part in text.split("Function : ")[1:]:
        if (symbol := part.split()[0]) in usage:
            code = [
                Instruction(
                    int(address, 16), name.split(".")[0], name.split(".")[1:], rest, bool(guard)
                )
                for address, guard, name, rest in _INSTRUCTION.findall(part)
            ]
            found[demangle(symbol)] = Kernel(demangle(symbol), *usage[symbol], code)
    return found
