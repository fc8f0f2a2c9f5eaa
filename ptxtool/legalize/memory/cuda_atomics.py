"""CUDA's atomicAdd and its kin are relaxed, and reach as far as their name says. clang's wrappers
make them sequentially consistent across the system, which would put two fences around each."""

import re
from functools import cache, partial

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import LOCAL

_WRAPPER = re.compile(r"_ZL\d+__[a-z]{1,3}Atomic[A-Za-z]+?(_block|_system)?P\w+")
_SCOPES = {None: "device", "_block": "block", "_system": ""}
# As under nvcc, the address is never on the stack, so it needs no test for that.
NOT_LOCAL = "noalias.addrspace"


def repair(module: IrModule) -> None:
    stack = cache(lambda: module.metadata.add(f"!{{i32 {LOCAL}, i32 {LOCAL + 1}}}"))

    def relaxed(scope: str, atomic: Instruction, _: Writer) -> Instruction | None:
        if "seq_cst" not in atomic.orders:
            return None
        return atomic._replace(
            scope=scope,
            orders=("monotonic",) * len(atomic.orders),
            metadata=(*atomic.metadata, f"!{NOT_LOCAL} {stack()}"),
        )

    for function in module.functions():
        if wrapper := _WRAPPER.fullmatch(function.name):
            function.rewrite(partial(relaxed, _SCOPES[wrapper[1]]), "atomicrmw", "cmpxchg")
