"""Atomic operations.

The back end drops the ordering and scope of a read-modify-write, knows no orderings before sm_70,
and applies atomic instructions to the stack, where PTX does not allow them. An operation that is
affected becomes a call of a small function, which is then inlined.
"""

from collections.abc import Iterator
from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction, attached
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import origins_of, spaces_of
from ptxtool.ir.types import CONSTANT, Type
from ptxtool.ir.values import Operand
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.memory.atomic_access import Access, define, is_lowered_right
from ptxtool.legalize.memory.cuda_atomics import NOT_LOCAL
from ptxtool.legalize.numbers.denormals import flushes_denormals
from ptxtool.legalize.setting import Setting
from ptxtool.target.arch import Arch

_ACCESSES = ("load atomic", "store atomic", "cmpxchg", "atomicrmw")
_COMPILER_BARRIER = 'call void asm sideeffect "", "~{memory}"()'
# Other targets' names for a scope; one that is not here counts as the whole system.
_SCOPES = {
    **dict.fromkeys(("block", "singlethread", "workgroup", "wavefront", "subgroup"), "block"),
    **dict.fromkeys(("device", "agent"), "device"),
    "cluster": "cluster",
}


def _scope(written: str, arch: Arch) -> str:
    scope = _SCOPES.get(written.removesuffix("-one-as"), "")
    return "device" if scope == "cluster" and arch.number < 90 else scope


def _operands(atomic: Instruction) -> tuple[Type, list[Operand]]:
    """The type that is accessed, and the operands with the pointer first."""
    operands = list(atomic.operands)
    if atomic.opcode == "load":
        return atomic.type, operands[1:]
    if atomic.opcode == "store":
        operands.reverse()
    return operands[1].type, operands


def findings(module: IrModule) -> Iterator[Finding]:
    for function in module.functions():
        for atomic in function.instructions(*_ACCESSES):
            value_type, (pointer, *values) = _operands(atomic)
            size, here = (
                module.layout.size(value_type),
                partial(Finding, function.name, atomic.position),
            )
            what = f"{size * 8}-bit atomic operation in {{}}"
            if values and spaces_of(pointer, function) == {CONSTANT}:
                note = "device code cannot write constant memory; use a global variable"
                yield here(f"{what} is on constant memory", note)
            elif size > 16:
                yield here(what, "no GPU has one wider than 128 bits; guard the data with a lock")
            elif atomic.alignment < size:
                note = f"give the type or the object an alignment of {size}, with alignas({size})"
                yield here(f"{what} is aligned to only {atomic.alignment} bytes", note)
            elif size == 16:
                note = "a lock in its place would not exclude the host or other modules"
                yield here(what, note, fixed_by_arch=90)


def repair(module: IrModule, setting: Setting) -> None:
    helpers: dict[Access, str] = {}
    arch = setting.arch

    def fence(old: Instruction, _: Writer) -> Instruction | str:
        if old.scope == "singlethread":
            return _COMPILER_BARRIER
        return old._replace(scope=_scope(old.scope, arch))

    def replace(function: Function, atomic: Instruction, _: Writer) -> str | None:
        value_type, operands = _operands(atomic)
        access = Access(
            atomic.flags[-1] if atomic.opcode == "atomicrmw" else atomic.opcode,
            value_type,
            operands[0].type,
            _scope(atomic.scope, arch),
            _strongest(*atomic.orders),
            spaces_of(operands[0], function),
            is_cudas := bool(attached(atomic, NOT_LOCAL)),
            is_cudas or flushes_denormals(module, function),
        )
        if access.scope == atomic.scope and is_lowered_right(access, arch):
            return None
        name = helpers.setdefault(access, f"@ptxtool.atomic.{len(helpers)}")
        return f"call {access.result} {name}({', '.join(map(str, operands))})"

    for function in module.functions():
        function.rewrite(fence, "fence")
        function.rewrite(partial(_plain_where_possible, module, function), *_ACCESSES[:2])
        function.rewrite(partial(replace, function), *_ACCESSES)
    for access, name in helpers.items():
        define(module, name, access, arch)


def _plain_where_possible(
    module: IrModule, function: Function, atomic: Instruction, out: Writer
) -> Instruction | str | None:
    """The back end crashes on an atomic load of a constant, and on one of a vector."""
    first, pointer = atomic.operands
    if atomic.opcode == "load":
        origins = (Operand(Type(), each) for each in origins_of(pointer, function))
        variables = [
            module.variable(each.mentions[0]) if each.mentions else None for each in origins
        ]
        if attached(atomic, "invariant.load") or all(
            v and v.keyword == "constant" for v in variables
        ):
            return atomic._replace(flags=atomic.flags[1:], scope="", orders=())
    if not first.type.is_vector:
        return None
    whole = Type(f"i{8 * module.layout.size(first.type)}")
    if atomic.opcode == "store":
        value = Operand(whole, out.value(f"bitcast {first} to {whole}"))
        return atomic._replace(operands=(value, pointer))
    out.add(atomic._replace(name=(loaded := out.name()), operands=(Operand(whole), pointer)))
    return f"bitcast {whole} {loaded} to {first.type}"


def _strongest(order: str, on_failure: str = "") -> str:
    orders = {order, on_failure}
    if "seq_cst" in orders:
        return "seq_cst"
    if "acquire" in orders:
        return "acq_rel" if orders & {"release", "acq_rel"} else "acquire"
    return "monotonic" if order == "unordered" else order
