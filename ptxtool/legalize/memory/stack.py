"""Variables that IR puts in the local address space. The back end gives them a generic address."""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type


def repair(module: IrModule) -> None:
    for function in module.functions():
        if function.may_use(", addrspace("):
            function.rewrite(_generic, "alloca")


def _generic(alloca: Instruction, out: Writer) -> str | None:
    if not (space := alloca.options.value("addrspace")):
        return None
    out.add(alloca._replace(name=(slot := out.name()), options=alloca.options.without("addrspace")))
    return f"addrspacecast ptr {slot} to {Type.pointer(int(space))}"
