"""Finds the plain loads that are only a first guess for a compare-and-swap. NVIDIA's guide writes
its loops so, and the swap puts a wrong guess right, so racing with other swaps is no fault."""

from collections import defaultdict
from collections.abc import Sequence

from ptxtool.formats.ptx.body import Scope, Statement, read_body
from ptxtool.formats.ptx.module import Function, PtxModule
from ptxtool.support.graphs import reach

_PASSING_ON = ("mov", "cvt", "and", "or", "shl", "shr", "prmt", "selp", "bfe", "bfi")


def is_swap(statement: Statement) -> bool:
    return statement.opcode.startswith("atom") and ".cas." in statement.opcode


class Guesses:
    def __init__(self, module: PtxModule) -> None:
        self._module = module
        self._has_swaps = ".cas." in module.text
        self._wrappers: dict[str, bool] = {}

    def among(self, statements: Sequence[Statement]) -> dict[int, bool]:
        """Their sites, and whether that is certain. A value cannot be followed through a call or
        the stack, so then any load may be one."""
        if not self._has_swaps:
            return {}
        loads = [each for each in statements if each.opcode.startswith("ld.")]
        expected = [each.operands[2] for each in statements if is_swap(each) and each.operands[2:]]
        if any(map(self._calls_a_wrapper, statements)):
            return {each.site: False for each in loads}
        sources: dict[str, list[str]] = defaultdict(list)
        for each in statements if expected else ():
            if each.opcode.partition(".")[0] in _PASSING_ON and each.operands:
                for target in _registers(each.operands[:1]):
                    sources[target] += _registers(each.operands[1:])
        feeding = reach(expected, sources.__getitem__)
        found = [each for each in loads if feeding.keys() & _registers(each.operands[:1])]
        is_hidden = any(".local" in each.opcode or "%SP" in each.operands[-1] for each in found)
        return {each.site: not is_hidden for each in (loads if is_hidden else found)}

    def _calls_a_wrapper(self, statement: Statement) -> bool:
        names = statement.operands if statement.opcode.startswith("call") else ()
        functions = self._module.functions
        return any(self._is_wrapper(functions[name]) for name in names if name in functions)

    def _is_wrapper(self, function: Function) -> bool:
        """One that swaps for its caller, with no loop of its own, as unoptimised code has them."""
        if function.name not in self._wrappers:
            self._wrappers[function.name] = False
            body = read_body(self._module.text, function.body or range(0), Scope())
            loops = any(
                each.opcode.startswith("bra") and each.scope.target(each.operands[-1]) <= index
                for index, each in enumerate(body)
            )
            swaps = not loops and any(is_swap(each) or self._calls_a_wrapper(each) for each in body)
            self._wrappers[function.name] = swaps
        return self._wrappers[function.name]


def _registers(operands: Sequence[str]) -> list[str]:
    return [part for operand in operands for part in operand.strip("{}").split(",")]
