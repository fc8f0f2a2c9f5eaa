"""CUDA's atomicAdd and its kin are relaxed, and reach as far as their name says. clang's wrappers
make them sequentially consistent across the system, which would put two fences around each."""

import re

from ptxtool.ir.module import LOCAL, Module

_WRAPPER = re.compile(r"_ZL\d+__[a-z]{1,3}Atomic[A-Za-z]+?(_block|_system)?P\w+")
_SCOPES = {None: ' syncscope("device")', "_block": ' syncscope("block")', "_system": ""}
# As under nvcc, the address is never on the stack, so it needs no test for that.
NOT_LOCAL = "!noalias.addrspace"


def repair(module: Module) -> None:
    for function in module.functions(" seq_cst"):
        if wrapper := _WRAPPER.fullmatch(function.name):
            relaxed = rf"{_SCOPES[wrapper[1]]} \1, {NOT_LOCAL} !{{i32 {LOCAL}, i32 {LOCAL + 1}}}"
            text = function.text.replace(" seq_cst", " monotonic")
            function.text = re.sub(r" (monotonic.*)", relaxed, text)
