"""Which atomic accesses the back end lowers rightly, and a function that does each of the rest."""

from typing import NamedTuple

from ptxtool.ir import llvm
from ptxtool.ir.module import HEADER, IrModule
from ptxtool.ir.types import GENERIC, GLOBAL_SPACE, LOCAL, SHARED, Type
from ptxtool.ir.values import Attributes
from ptxtool.target.arch import Arch

# The operations that the back end gives an `atom` of device scope, whatever scope they ask for.
# It builds all others from compare-and-swap, which keeps the scope.
_INSTRUCTIONS = {
    **{(op, f"i{n}"): f"{op}.b{n}" for op in ("and", "or", "xor") for n in (32, 64)},
    **{(op, f"i{n}"): f"add.u{n}" for op in ("add", "sub") for n in (32, 64)},
    **{(op, f"i{n}"): f"{op}.s{n}" for op in ("min", "max") for n in (32, 64)},
    **{(f"u{op}", f"i{n}"): f"{op}.u{n}" for op in ("min", "max") for n in (32, 64)},
    **{("xchg", t): f"exch.b{Type(t).bits}" for t in ("i32", "i64", "float", "double", "ptr")},
    ("uinc_wrap", "i32"): "inc.u32",
    ("udec_wrap", "i32"): "dec.u32",
    ("fadd", "float"): "add.f32",
    ("fadd", "double"): "add.f64",
    ("fadd", "half"): "add.noftz.f16",
    ("fadd", "bfloat"): "add.noftz.bf16",
}
_FIRST_ARCH = {"half": 70, "bfloat": 90}
_REGISTERS = {"float": "f", "double": "d", "i32": "r", "half": "h", "bfloat": "h"}


class Access(NamedTuple):
    kind: str  # load, store, cmpxchg, or the operation of an atomicrmw
    type: Type
    pointer_type: Type
    scope: str
    order: str
    spaces: frozenset[int]  # where the pointer may point
    is_cudas: bool  # atomicAdd or its kin
    may_flush: bool

    @property
    def may_be_local(self) -> bool:
        return LOCAL in self.spaces or (GENERIC in self.spaces and not self.is_cudas)

    @property
    def result(self) -> str:
        return {"store": "void", "cmpxchg": f"{{ {self.type}, i1 }}"}.get(self.kind, self.type)

    @property
    def modifies(self) -> bool:
        return self.kind not in ("load", "store", "cmpxchg")

    def instruction(self, order: str, alignment: int) -> str:
        pointer, value = f"{self.pointer_type} %p", f"{self.type} %a"
        operation = {
            "load": f"load atomic {self.type}, {pointer}",
            "store": f"store atomic {value}, {pointer}",
            "cmpxchg": f"cmpxchg {pointer}, {value}, {self.type} %b",
        }.get(self.kind, f"atomicrmw {self.kind} {pointer}, {value}")
        if self.kind == "cmpxchg":
            order += " " + {"release": "monotonic", "acq_rel": "acquire"}.get(order, order)
        return f"{operation}{_syntax(self.scope)} {order}, align {alignment}"


def _syntax(scope: str) -> str:
    return f' syncscope("{scope}")' if scope else ""


def _needs_fences(access: Access, arch: Arch) -> bool:
    keeps_order = not access.modifies and arch.number >= 70 and access.type.bits <= 64
    return access.order != "monotonic" and not keeps_order


def _needs_system_atom(access: Access, arch: Arch) -> bool:
    return (
        not access.scope
        and (access.kind, access.type) in _INSTRUCTIONS
        and arch.number >= _FIRST_ARCH.get(access.type, 60)
        and bool(access.spaces & {GENERIC, GLOBAL_SPACE})
    )


def _needs_loop(access: Access) -> bool:
    """`atom.add.f32` flushes denormals outside shared memory, which only CUDA's atomicAdd may. And
    a bitwise operation on part of a word would be one on the word, at the device's scope."""
    if (access.kind, access.type) == ("fadd", "float"):
        return not access.may_flush and access.spaces != {SHARED}
    return access.kind in ("and", "or", "xor") and access.type.bits < 32 and not access.scope


def is_lowered_right(access: Access, arch: Arch) -> bool:
    needs_more = _needs_fences(access, arch) or _needs_system_atom(access, arch)
    return not (access.may_be_local or needs_more or _needs_loop(access))


def define(module: IrModule, name: str, access: Access, arch: Arch) -> None:
    count = {"load": 0, "cmpxchg": 2}.get(access.kind, 1)
    values = [f"{access.type} %a", f"{access.type} %b"][:count]
    parameters = ", ".join([f"{access.pointer_type} %p", *values])
    size = module.layout.size(access.type)

    def function(called: str, *lines: str) -> str:
        header = f"define internal {access.result} {called}({parameters}) alwaysinline {{"
        return "\n  ".join([header, *lines]) + "\n}"

    def result_of(instruction: str, *after: str, value: str = "%r") -> list[str]:
        if access.result == "void":
            return [instruction, *after, "ret void"]
        return [f"{value} = {instruction}", *after, f"ret {access.result} {value}"]

    before, instruction, after = _on_shared_data(module, name, access, arch, size)
    lines = [*before, *result_of(instruction, *after)]
    if access.may_be_local:
        # No other thread can see the stack, so there a plain load and store are atomic.
        plain = function(f"{name}.plain", *result_of(access.instruction("monotonic", size)))
        module.add(_without_atomics(plain))
        on_stack = result_of(f"call {access.result} {name}.plain({parameters})", value="%s")
        test = [
            "%local = call i1 @llvm.nvvm.isspacep.local(ptr %p)",
            "br i1 %local, label %stack, label %other",
        ]
        only_stack = access.spaces == {LOCAL}
        lines = on_stack if only_stack else [*test, "stack:", *on_stack, "other:", *lines]
    module.add(function(name, *lines))


def _on_shared_data(
    module: IrModule, name: str, access: Access, arch: Arch, size: int
) -> tuple[list[str], str, list[str]]:
    """The instruction for memory that other threads can see, and what goes before and after."""
    before, after, order = [], [], access.order
    if _needs_fences(access, arch):
        fence = f"fence{_syntax(access.scope)}"
        if order != "acquire":
            before.append(f"{fence} {'seq_cst' if order == 'seq_cst' else 'release'}")
        if order != "release" and access.kind != "store":
            after.append(f"{fence} acquire")
        order = "monotonic"
    if _needs_loop(access):
        module.add(_loop(access, f"{name}.loop"))
        return (
            before,
            f"call {access.type} {name}.loop({access.pointer_type} %p, {access.type} %a)",
            after,
        )
    if not _needs_system_atom(access, arch):
        return before, access.instruction(order, size), after
    pointer, value, space = f"{access.pointer_type} %p", "%a", ""
    if access.spaces == {GLOBAL_SPACE}:
        space = ".global"
        if not access.pointer_type.space:
            before.append(f"%g = addrspacecast ptr %p to ptr addrspace({GLOBAL_SPACE})")
            pointer = f"ptr addrspace({GLOBAL_SPACE}) %g"
    if access.kind == "sub":
        before.append(f"%negated = sub {access.type} 0, %a")
        value = "%negated"
    register = _REGISTERS.get(access.type, "l")
    atom = f"atom.sys{space}.{_INSTRUCTIONS[access.kind, access.type]} $0, [$1], $2;"
    constraints = f"={register},l,{register},~{{memory}}"
    call = f'asm sideeffect "{atom}", "{constraints}"({pointer}, {access.type} {value})'
    return before, f"call {access.type} {call}", after


def _loop(access: Access, name: str) -> str:
    own, bits, pointer = access.type, f"i{access.type.bits}", f"{access.pointer_type} %p"
    how = f"{_syntax(access.scope)} monotonic monotonic, align {own.bits // 8}"
    return f"""define internal {own} {name}({pointer}, {own} %a) alwaysinline {{
entry:
  %first = load volatile {bits}, {pointer}
  br label %again
again:
  %seen = phi {bits} [ %first, %entry ], [ %found, %again ]
  %old = bitcast {bits} %seen to {own}
  %new = {access.kind} {own} %old, %a
  %wanted = bitcast {own} %new to {bits}
  %pair = cmpxchg {pointer}, {bits} %seen, {bits} %wanted{how}
  %found = extractvalue {{ {bits}, i1 }} %pair, 0
  %done = extractvalue {{ {bits}, i1 }} %pair, 1
  br i1 %done, label %exit, label %again
exit:
  ret {own} %old
}}"""


def _without_atomics(function: str) -> str:
    module = IrModule(f"{HEADER}{function}")
    llvm.transform(module, "lower_atomic")
    (lowered,) = module.functions()
    lowered.options = Attributes(["alwaysinline"])
    return lowered.text
