"""Forms that the optimiser prefers, and that hide something from the back end or from ptxas."""

import re
from functools import partial

from ptxtool.ir.alignment import Alignments
from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import spaces_of
from ptxtool.ir.syntax import NAME
from ptxtool.ir.types import LOCAL
from ptxtool.ir.values import Attributes

_WIDEST = 16
_PHI = re.compile(rf"\n  (%{NAME}) = phi ")
_OR = re.compile(rf" = or disjoint i\d+ (%{NAME}), \d")


def additions(module: IrModule) -> None:
    """An unrolled loop counts with `i | 1`, and ptxas folds only `i + 1` into a product."""
    for function in module.functions():
        counters = set(_PHI.findall(function.text))
        function.text = _OR.sub(partial(_as_addition, counters), function.text)


def _as_addition(counters: set[str], found: re.Match[str]) -> str:
    return found[0].replace("or disjoint", "add nuw nsw") if found[1] in counters else found[0]


def aligned_arrays(module: IrModule) -> None:
    """So that neighbouring accesses to the stack can be merged."""

    def aligned(array: Instruction, _: object) -> Instruction | None:
        is_large = module.layout.size(array.type) >= _WIDEST > array.alignment
        return array._replace(options=Attributes([f"align {_WIDEST}"])) if is_large else None

    for function in module.functions():
        if " = alloca " in function.text:
            function.rewrite(aligned, "alloca")
            known = Alignments(module, function)
            function.rewrite(partial(_as_aligned_as_known, function, known), "load", "store")


def _as_aligned_as_known(
    function: Function, known: Alignments, access: Instruction, _: object
) -> Instruction | None:
    pointer = access.operands[1]
    if access.alignment >= _WIDEST or spaces_of(pointer, function) != {LOCAL}:
        return None
    alignment = min(_WIDEST, max(known.of(pointer), access.alignment))
    return access._replace(options=Attributes([f"align {alignment}"]))
