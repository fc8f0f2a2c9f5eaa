"""C++ objects passed by value.

For NVPTX, clang passes every class as `byval`, a copy of its bytes. One with a copy constructor or
a destructor has to be passed in place, as on every other target: otherwise the callee moves from
its copy, the caller destroys the original, and a `unique_ptr` frees twice.

The optimiser would build on that mistake, so the flags of marks.py leave it to the link. They also
mark the classes that can be copied as bytes, with `noalias`. From another command line, a class
gives itself away when an argument is destroyed, or made by a copy or move constructor.
"""

import re
from collections.abc import Callable, Iterator

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.marks import AS_WRITTEN, OBJECTS_IN_PLACE, WAY_OUT

_DESTRUCTOR_OR_COPY = re.compile(r"_ZN.*(D[12]Ev|C[12](B\w+?)?E(RK?|O)S\w*_)")


def repair(module: IrModule) -> None:
    classes = _found_out(module, lambda caller: _is_unoptimized(module, caller))

    def in_place(operands: tuple[Operand, ...], owner: Function | Call) -> tuple[Operand, ...]:
        is_marked = module.attributes_of(owner).has(OBJECTS_IN_PLACE)
        return tuple(
            each._replace(attributes=each.attributes.without("byval"))
            if (_is_marked_class(each) if is_marked else each.by_value in classes)
            else each
            for each in operands
        )

    def call_in_place(call: Call, _: Writer) -> Call | None:
        is_launch = "ptx_kernel" in call.attributes
        return None if is_launch else call._replace(arguments=in_place(call.arguments, call))

    for function in _passing_classes(module) if classes or _has(module, OBJECTS_IN_PLACE) else ():
        function.rewrite_calls(call_in_place, having="byval(%")
        if not function.is_kernel:  # its arguments are bytes from the host, whatever their type
            signature = function.signature
            function.signature = signature._replace(
                parameters=in_place(signature.parameters, function)
            )


def findings(module: IrModule) -> Iterator[Finding]:
    """It is too late for a repair where an optimiser has been."""
    for own, caller in _found_out(module, lambda each: not _is_unoptimized(module, each)).items():
        headline = f"{{}} passes {own.class_name} as a copy of its bytes"
        headline += ", though it has a destructor or a copy constructor"
        yield Finding(caller.name, 0, headline, WAY_OUT)


def classes_in_place(module: IrModule) -> list[str]:
    """Those that `repair` is going to change."""
    found = set(_found_out(module, lambda caller: _is_unoptimized(module, caller)))
    for function in _passing_classes(module) if _has(module, OBJECTS_IN_PLACE) else ():
        calls = (call.arguments for call in function.calls(having="byval(%"))
        for operands in (*calls, *[function.signature.parameters] * (not function.is_kernel)):
            found |= {each.by_value for each in operands if _is_marked_class(each)}
    return sorted(identity(module, each) for each in found)


def is_from_elsewhere(module: IrModule) -> bool:
    return not _has(module, OBJECTS_IN_PLACE, AS_WRITTEN)


def identity(module: IrModule, own: Type) -> str:
    """IR names a template's instances alike, so the size has to tell them apart."""
    return f"{own.class_name} ({module.layout.size(own)} bytes)"


def _has(module: IrModule, *marks: str) -> bool:
    return any(words.has(*marks) for words in module.attributes.values())


def _passing_classes(module: IrModule) -> list[Function]:
    return [each for each in module.functions(declared_too=True) if each.may_use("byval(%")]


def _is_marked_class(operand: Operand) -> bool:
    return operand.by_value.is_named and not operand.attributes.has("noalias")


def _is_unoptimized(module: IrModule, function: Function) -> bool:
    return module.attributes_of(function).has("optnone")


def _found_out(module: IrModule, wanted: Callable[[Function], bool]) -> dict[Type, Function]:
    found: dict[Type, Function] = {}
    for function in filter(wanted, _passing_classes(module) if is_from_elsewhere(module) else ()):
        for call in function.calls(having="byval(%"):
            for argument in call.arguments:
                if argument.by_value.is_named and _is_a_temporary_object(function, argument):
                    found.setdefault(argument.by_value, function)
    return found


def _is_a_temporary_object(function: Function, argument: Operand) -> bool:
    """clang calls neither function for a class that can be copied as bytes."""
    users = function.users(argument.value) if argument.is_local else []
    calls = (each for each in users if isinstance(each, Call) and each.arguments)
    own = (call for call in calls if call.arguments[0].value == argument.value)
    return any(_DESTRUCTOR_OR_COPY.fullmatch(call.function) for call in own)
