"""What goes to a worker that compiles a partition, and what comes back."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.ir.stand_ins import StandIns
from ptxtool.link.split.slices import Slice
from ptxtool.policy import Policy
from ptxtool.target.arch import Arch
from ptxtool.toolkit.cuda import Toolkit

PTX_ONLY = "ptx only"


class Recipe(NamedTuple):
    """With the tools' versions, all that decides a partition's result."""

    arch: Arch
    policy: Policy
    assembly: str  # PTX_ONLY, or what ptxas is to make
    slices: Sequence[Slice]
    constructors: Sequence[str] = ()
    llvm_options: Sequence[str] = ()
    ptxas_options: Sequence[str] = ()
    asks_for_arch: bool = False
    is_modest: bool = False  # in inlining
    lines: Sequence[int] = ()  # to write for those of each definition in turn
    ptx_digest: str = ""  # of an input of PTX, which is taken whole and has no slices


class Task(NamedTuple):
    recipe: Recipe
    texts: Sequence[bytes]  # of each slice's input
    tables: Mapping[str, bytes]  # the values that those lack, by their names in the link
    toolkit: Toolkit
    save_as: Path | None = None  # the stem of the files that --save-temps keeps
    stand_ins: StandIns = StandIns()  # for those files


class Compiled(NamedTuple):
    ptx: str
    cubin: bytes = b""
    llvm_log: str = ""
    ptxas_log: str = ""
    failed: bool = False
    unevaluated: Sequence[str] = ()  # see constructors.Unevaluated

    def with_real_lines(self, stand_ins: StandIns) -> Compiled:
        return self._replace(
            ptx=stand_ins.real_ptx(self.ptx),
            cubin=stand_ins.real_cubin(self.cubin),
            llvm_log=stand_ins.real_messages(self.llvm_log),
        )

    def encode(self) -> bytes:
        ptx = self.ptx.encode()
        return b"%s\n%s%s" % (
            json.dumps([len(ptx), self.llvm_log, self.ptxas_log]).encode(),
            ptx,
            self.cubin,
        )

    @staticmethod
    def decode(data: bytes) -> Compiled:
        header, _, rest = data.partition(b"\n")
        size, llvm_log, ptxas_log = json.loads(header)
        return Compiled(rest[:size].decode(), rest[size:], llvm_log, ptxas_log)
