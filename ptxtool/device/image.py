"""A file to run, told by its content: a fatbin, a cubin or PTX."""

import os
import re
from functools import cached_property
from pathlib import Path

from ptxtool.device.occupancy import oldest_running
from ptxtool.formats.cubin import Cubin, Kernel, read_cubin
from ptxtool.formats.elf import Elf, is_cubin, refusing_damage
from ptxtool.formats.fatbin import MAX_PAYLOAD, Entry, is_fatbin, read_fatbin
from ptxtool.formats.ptx.calls import has_bounded_stack
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import read_input
from ptxtool.target.arch import Arch

Source = str | os.PathLike[str] | bytes

_PTX_START = re.compile(rb"(?:\s++|//[^\n]*+|/\*.*?\*/)*+\.version\b", re.DOTALL)


class LoadableImage:
    def __init__(self, source: Source, name: str = "<image>") -> None:
        if isinstance(source, bytes):
            self.name, data = name, source
        else:
            self.name, data = os.fspath(source), read_input(Path(source), MAX_PAYLOAD)
        self.data = data = data.removeprefix(b"\xef\xbb\xbf")
        self._ptx = self._cubin = b""
        self._cubins: dict[int, bytes] = {}
        self._entries: list[Entry] = []
        if is_fatbin(data):
            # The oldest architecture's code has the fewest instructions that need the hardware.
            self._entries = entries = sorted(read_fatbin(data, self.name), key=lambda e: e.arch)
            self._ptx = next((each.payload for each in entries if each.kind == "ptx"), b"")
            self._cubins = {each.arch: each.payload for each in entries if each.kind == "cubin"}
            self._cubin = next(iter(self._cubins.values()), b"")
        elif is_cubin(data):
            self._cubin = data
        elif _PTX_START.match(data):
            self._ptx = data.rstrip(b"\0")
        if not self._ptx and not self._cubin:
            raise InputError(
                message(
                    f"{self.name} is not PTX or a cubin, nor a fatbin that holds one",
                    "'ptxtool link' makes these from compiled objects",
                )
            )

    @cached_property
    def ptx(self) -> PtxModule | None:
        return PtxModule(self._ptx.decode(errors="replace"), self.name) if self._ptx else None

    @cached_property
    def architecture(self) -> int:
        """The oldest GPU that runs its PTX."""
        target = re.search(rb"\.target\s+sm_(\d+)", self._ptx)
        return oldest_running(int(target[1]) if target else 0)

    @cached_property
    def figures(self) -> dict[str, Kernel]:
        """What each kernel uses, if there is a cubin beside the PTX."""
        cubin = self._cubins.get(self.architecture)
        return {each.name: each for each in read_cubin(cubin, self.name).kernels} if cubin else {}

    def cubin_for(self, gpu: int) -> Cubin | None:
        """The one that the driver takes."""
        if not self._entries:
            return read_cubin(self._cubin, self.name) if self._cubin else None
        fit = [each for each in self._for(gpu, "cubin") if each.arch // 10 == gpu // 10]
        return read_cubin(fit[-1].payload, self.name) if fit else None

    def ptx_for(self, gpu: int) -> bytes:
        if not self._entries:
            return self._ptx
        return next((each.payload for each in reversed(self._for(gpu, "ptx"))), b"")

    def _for(self, gpu: int, kind: str) -> list[Entry]:
        own = (each for each in self._entries if each.kind == kind)
        return [e for e in own if Arch(gpu, "a").can_run(Arch(e.arch, e.suffix))]

    def stack_to_set(self) -> int | None:
        """None if the driver can tell what each kernel needs, and 0 if not even we can guess."""
        if not self._cubin:
            return None if self.ptx and has_bounded_stack(self.ptx) else 0
        cubins = (read_cubin(each, self.name) for each in self._cubins.values() or [self._cubin])
        needs = (kernel.stack_need for cubin in cubins for kernel in cubin.kernels)
        return max((need.to_set for need in needs if need), default=None)

    def calls(self, function: str) -> bool:
        """One of the driver's. It may err towards yes."""
        parts = [each.payload for each in self._entries] or [self.data]
        return any(function.encode() in each for each in parts)

    @cached_property
    def debug_types(self) -> dict[str, list[str]]:
        """The types of each function's parameters, if the image has full debug information."""
        if b".debug_abbrev" not in self._cubin and b".debug_abbrev" not in self._ptx:
            return {}
        from ptxtool.formats import dwarf

        sections = dwarf.sections_in_cubin(self._cubin) if self._cubin else {}
        if self.ptx and not sections.get("debug_info"):
            sections = dwarf.sections_in_ptx(self.ptx.text)
        return dwarf.parameter_types(sections) if sections.get("debug_info") else {}

    def names(self) -> list[str]:
        """Its functions and variables."""
        if self.ptx:
            return [*self.ptx.functions, *self.ptx.variables]
        with refusing_damage(f"{self.name} is a damaged cubin", "link it again"):
            return [symbol.name for symbol in Elf(self._cubin).symbols()]
