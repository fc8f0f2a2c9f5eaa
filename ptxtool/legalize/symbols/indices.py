"""threadIdx and its kin, which our headers declare as variables, so that they have nvcc's types."""

import re
from functools import partial

from ptxtool.ir.constants import Address, evaluate
from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import closing
from ptxtool.ir.types import Type

_REGISTERS = {f"__ptxtool_{each}": each for each in ("tid", "ctaid", "ntid", "nctaid")}
_AXES = {0: "x", 4: "y", 8: "z"}  # by offset
_ADDRESS = re.compile(
    r"(?:getelementptr[\w ]* \([^()]*)*addrspacecast \(ptr addrspace\(\d\) "
    rf"@(?:{'|'.join(_REGISTERS)}) "
)


def repair(module: IrModule) -> None:
    used = [name for name in _REGISTERS if name in module.globals]
    for name in used:
        for offset in _AXES:
            module.declare("i32", _reader(name, offset), [])
    for function in module.functions() if used else ():
        if function.may_use(*used):
            function.rewrite(partial(_read_directly, module), "load i32")
        if function.may_use(*used):
            _give_own_copies(module, function)


def _reader(name: str, offset: int) -> str:
    return f"llvm.nvvm.read.ptx.sreg.{_REGISTERS[name]}.{_AXES[offset]}"


def _address(module: IrModule, pointer: str) -> Address:
    address = evaluate(Type.pointer(), pointer, module.layout)
    assert isinstance(address, Address)
    return address


def _read_directly(module: IrModule, load: Instruction, _: Writer) -> str | None:
    if _ADDRESS.match(pointer := load.operands[1].value):
        name, _space, offset, _seen_as = _address(module, pointer)
        if offset in _AXES:
            return f"call i32 @{_reader(name, offset)}()"
    return None


def _give_own_copies(module: IrModule, function: Function) -> None:
    """For references to them, and copies of the whole."""
    out, copies, text = function.writer("index"), {}, function.text
    for found in reversed(list(_ADDRESS.finditer(text))):
        start, end = found.start(), closing(text, text.index("(", found.start()))
        if text.endswith(("ptrtoint (ptr ", "ptrtoaddr (ptr "), 0, start):
            continue  # nvcc refuses to take such an address too
        name, _space, offset, _seen_as = _address(module, text[start:end])
        if name not in copies:
            copies[name] = out.value("alloca [3 x i32], align 4")
            for place in _AXES:
                member = out.value(f"getelementptr i8, ptr {copies[name]}, i64 {place}")
                out.add(
                    f"store i32 {out.value(f'call i32 @{_reader(name, place)}()')}, ptr {member}"
                )
        own = out.value(f"getelementptr i8, ptr {copies[name]}, i64 {offset}")
        text = text[:start] + own + text[end:]
    function.text = text
    function.prepend(out)
