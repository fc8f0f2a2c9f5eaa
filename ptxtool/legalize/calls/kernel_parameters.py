"""What the back end wrongly takes for granted about a kernel's parameters."""

import math

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import origins_of, uses_of
from ptxtool.legalize.setting import Setting


def drop_endless_bounds(module: IrModule) -> None:
    """The optimiser multiplies them in 32 bits, and would find that a block has one thread."""
    for group, words in module.attributes.items():
        sizes = [int(each) for each in words.value("nvvm.maxntid").split(",") if each.isdecimal()]
        if math.prod(sizes) >> 32:
            module.attributes[group] = words.without("nvvm.maxntid")


def repair(module: IrModule, _: Setting) -> None:
    for function in module.functions():
        if function.is_kernel:
            _keep_loads_fresh(function)
            _copy_if_compared(function)


def _keep_loads_fresh(kernel: Function) -> None:
    """It reads a `restrict` pointer that the kernel never writes through a cache that is not
    coherent, even for a volatile load, and crashes on an atomic one."""
    loads = kernel.instructions("load atomic", "load volatile")
    watched = {origin for load in loads for origin in origins_of(load.operands[1], kernel)}
    signature = kernel.signature
    parameters = (
        each._replace(attributes=each.attributes.without("noalias"))
        if each.value in watched
        else each
        for each in signature.parameters
    )
    kernel.signature = signature._replace(parameters=tuple(parameters))


def _copy_if_compared(kernel: Function) -> None:
    """It leaves a struct in parameter memory if that is only read, and then cannot compare
    addresses in it. One whose address escapes goes to the stack."""
    out = Writer()
    for parameter in (each for each in kernel.signature.parameters if each.by_value):
        users = uses_of(parameter.value, kernel) if kernel.may_use("icmp", "freeze") else ()
        if any(
            isinstance(each, Instruction) and each.opcode in ("icmp", "freeze") for each in users
        ):
            out.add(f'call void asm sideeffect "", "l"({parameter.plain})')
    if out.lines:
        kernel.prepend(out)
