"""What the repairs of a partition know about its link."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ptxtool.ir import llvm
from ptxtool.target.arch import Arch


class Setting(NamedTuple):
    arch: Arch
    ptx_version: int = 0
    speed_level: int = 0
    debug_info: str = "lines"
    constructors: Sequence[str] = ()  # to evaluate, in order
    asks_for_arch: bool = False  # whether any of its code did, through __nvvm_reflect
    miscalled: Collection[str] = ()  # functions that some call has another prototype for
    symbols: Collection[str] = ()  # all that the partition defines or uses
    tables: Mapping[str, bytes] = {}  # see large_tables.py

    def machine(self) -> llvm.Machine:
        return llvm.machine(str(self.arch), self.ptx_version, self.speed_level)
