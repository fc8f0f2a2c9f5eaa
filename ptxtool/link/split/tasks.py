"""What goes to a worker that compiles a partition, and what comes back."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.arch import Arch
from ptxtool.link.split.slices import Slice
from ptxtool.policy import Policy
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
    ptx_digest: str = ""  # of an input of PTX, which is taken whole and has no slices


class Task(NamedTuple):
    recipe: Recipe
    texts: Sequence[bytes]  # of each slice's input
    toolkit: Toolkit
    save_as: Path | None = None  # the stem of the files that --save-temps keeps


class Compiled(NamedTuple):
    ptx: str
    cubin: bytes = b""
    llvm_log: str = ""
    ptxas_log: str = ""
    failed: bool = False
    unevaluated: Sequence[str] = ()  # see constructors.Unevaluated

    def encode(self) -> bytes:
        ptx = self.ptx.encode()
        return b"%s\n%s%s" % (
            json.dumps([len(ptx), self.llvm_log, self.ptxas_log]).encode(),
            ptx,
            self.cubin,
        )

    @staticmethod
    def decode(data: bytes) -> "Compiled":
        header, _, rest = data.partition(b"\n")
        size, llvm_log, ptxas_log = json.loads(header)
        return Compiled(rest[:size].decode(), rest[size:], llvm_log, ptxas_log)
