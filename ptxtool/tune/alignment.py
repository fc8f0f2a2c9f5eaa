"""Align arrays on the stack and in shared memory, so that neighbouring accesses can be merged."""

from functools import partial

from ptxtool.ir.alignment import Alignments
from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import spaces_of
from ptxtool.ir.types import LOCAL, SHARED
from ptxtool.ir.values import Attributes
from ptxtool.support.graphs import reach

_WIDEST = 16


def align_arrays(module: IrModule) -> None:
    def aligned(array: Instruction, _: object) -> Instruction | None:
        is_large = module.layout.size(array.type) >= _WIDEST > array.alignment
        return array._replace(options=Attributes([f"align {_WIDEST}"])) if is_large else None

    _align_shared_arrays(module)
    for function in module.functions():
        if function.may_use(" = alloca ", f"addrspace({SHARED})"):
            function.rewrite(aligned, "alloca")
            known = Alignments(module, function)
            function.rewrite(partial(_as_aligned_as_known, function, known), "load", "store")


def _align_shared_arrays(module: IrModule) -> None:
    """Unless the padding could make a kernel need more. A launch rounds the total up anyway."""
    shared = {item.name: item for item, variable in module.variables() if variable.space == SHARED}
    sizes = {name: module.layout.size(item.variable.type) for name, item in shared.items()}
    functions = module.functions() if shared else []
    if any(each.indirect_calls() or not (each.is_local or each.is_kernel) for each in functions):
        return
    uses = {each.name: [name for name, _ in each.mentions] for each in functions}
    wanted = {name for name, item in shared.items() if item.is_local and sizes[name] >= _WIDEST}
    for kernel in (each.name for each in functions if each.is_kernel):
        own = reach([kernel], lambda name: uses.get(name, ())).keys() & shared.keys()
        if sum(sizes[name] % _WIDEST > 0 for name in own) > 1:
            wanted -= own
    for name in wanted:
        shared[name].variable = shared[name].variable.aligned(module.layout, _WIDEST)


def _as_aligned_as_known(
    function: Function, known: Alignments, access: Instruction, _: object
) -> Instruction | None:
    pointer = access.operands[1]
    if access.alignment >= _WIDEST or spaces_of(pointer, function) not in ({LOCAL}, {SHARED}):
        return None
    alignment = min(_WIDEST, max(known.of(pointer), access.alignment))
    return access._replace(options=Attributes([f"align {alignment}"]))
