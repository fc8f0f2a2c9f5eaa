"""A tensor map has to be in global or constant memory, or in a `__grid_constant__` parameter.

The address of any other parameter is that of a copy on the stack, where a tensor copy faults.
Libraries leave the qualifier out when they see clang, so a parameter that is only read gets it.
"""

import re
from collections.abc import Iterator

from ptxtool.ir import llvm
from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import origins_of, uses_of
from ptxtool.ir.syntax import string_bytes
from ptxtool.ir.values import Operand
from ptxtool.legalize.finding import Finding
from ptxtool.support.graphs import reach

GRID_CONSTANT = "nvvm.grid_constant"
_CLUE, _MAP_SIZE = ".tensor.", 128
_MAP_OPERAND = re.compile(rb"\.tensor\.[^;]*?\[\s*\$(\d+)\s*,\s*\{")
_ONLY_READ = ("load", "getelementptr", "select", "phi", "addrspacecast", "ptrtoint", "icmp")
_NOT_WRITTEN = ("readonly", "readnone", "byval")
_WAY_OUT = (
    "the GPU cannot read a tensor map from the stack; pass it as a 'const __grid_constant__'"
    " parameter of the kernel, and from there by reference"
)


def repair(module: IrModule) -> Iterator[Finding]:
    if not any(each.may_use(_CLUE) for each in module.functions()):
        return
    seen = _optimized(module) if _has_hidden_suspects(module) else module
    for name, origin in _origins_of_maps(seen):
        function, own = seen.function(name), module.function(name)
        assert function
        parameters = function.signature.parameters
        passed = next((each for each in parameters if each.value == origin), None)
        if passed and (not passed.by_value or passed.attributes.has(GRID_CONSTANT)):
            continue
        if passed and own and function.is_kernel and _is_only_read(seen, function, origin):
            _keep_in_place(own, parameters.index(passed))
        elif passed or ((made := function.definition(origin)) and made.opcode == "alloca"):
            yield Finding(name, 0, "{} has a tensor map in local memory", _WAY_OUT)


def _has_hidden_suspects(module: IrModule) -> bool:
    """In unoptimised code no pointer can be followed. Optimising is slow, so it takes a reason."""
    for function in module.functions():
        if module.attributes_of(function).has("optnone"):
            parameters = function.signature.parameters
            passed = (p.by_value for p in parameters if not p.attributes.has(GRID_CONSTANT))
            stacked = (*passed, *(each.type for each in function.instructions("alloca")))
            if any(each and module.layout.size(each) >= _MAP_SIZE for each in stacked):
                return True
    return False


def _optimized(module: IrModule) -> IrModule:
    copy = IrModule(str(module))
    copy.attributes = {
        n: each.without("optnone", "noinline") for n, each in copy.attributes.items()
    }
    llvm.optimize(native := llvm.parse(copy), llvm.machine(speed_level=1), 1, unroll=False)
    return llvm.text_of(native)


def _origins_of_maps(module: IrModule) -> list[tuple[str, str]]:
    """Each is a function's name and a value there. Pointers are followed back to the callers."""

    def in_callers(origin: tuple[str, str]) -> Iterator[tuple[str, str]]:
        callee = module.function(origin[0])
        for index, parameter in enumerate(callee.signature.parameters if callee else ()):
            if parameter.value == origin[1] and not parameter.by_value:
                for caller in module.functions():
                    for call in caller.calls([origin[0]]):
                        yield from _origins(caller, call.arguments[index])

    uses = ((f, each) for f in module.functions() if f.may_use(_CLUE) for each in _maps_in(f))
    return list(reach([origin for use in uses for origin in _origins(*use)], in_callers))


def _maps_in(function: Function) -> Iterator[Operand]:
    for call in function.calls(having=_CLUE):
        if call.assembly:
            text, constraints = map(string_bytes, call.assembly)
            numbers = (int(each) - constraints.count(b"=") for each in _MAP_OPERAND.findall(text))
            yield from (call.arguments[each] for each in numbers if each >= 0)
        elif call.function.startswith("llvm.nvvm.cp.async.bulk.tensor."):
            yield from (each for each in call.arguments if each.type == "ptr")


def _origins(function: Function, address: Operand) -> list[tuple[str, str]]:
    origins = []
    for value in origins_of(address, function):
        made = function.definition(value)
        if isinstance(made, Instruction) and made.opcode == "ptrtoint":
            origins += origins_of(made.operands[0], function)
        else:
            origins.append(value)
    return [(function.name, each) for each in origins]


def _is_only_read(module: IrModule, kernel: Function, parameter: str) -> bool:
    writers: list[Instruction | Call] = []

    def passed_on(place: tuple[Function, str]) -> Iterator[tuple[Function, str]]:
        for user in uses_of(place[1], place[0]):
            if isinstance(user, Instruction):
                writers.extend([user] * (user.opcode not in _ONLY_READ))
            elif not user.assembly:
                callee = module.function(user.function)
                for index, argument in enumerate(user.arguments):
                    own = callee.signature.parameters[index : index + 1] if callee else ()
                    is_safe = any(each.attributes.has(*_NOT_WRITTEN) for each in (argument, *own))
                    if is_safe or place[1] not in origins_of(argument, place[0]):
                        continue
                    if callee and callee.is_definition and own:
                        yield callee, own[0].value
                    else:
                        writers.append(user)

    reach([(kernel, parameter)], passed_on)
    return not writers


def _keep_in_place(kernel: Function, index: int) -> None:
    parameters = list(kernel.signature.parameters)
    attributes = parameters[index].attributes.without(GRID_CONSTANT).plus(f'"{GRID_CONSTANT}"')
    parameters[index] = parameters[index]._replace(attributes=attributes)
    kernel.signature = kernel.signature._replace(parameters=tuple(parameters))
