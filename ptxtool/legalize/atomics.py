"""Atomic operations.

The back end drops the ordering and scope of a read-modify-write, knows no orderings before sm_70,
and applies atomic instructions to the stack, where PTX does not allow them. An operation that is
affected becomes a call of a small function, which is then inlined.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.arch import Arch
from ptxtool.ir.layout import scalar_bits
from ptxtool.ir.module import CONSTANT, GENERIC, GLOBAL_SPACE, HEADER, LOCAL, Module
from ptxtool.ir.pointers import PointerOrigins
from ptxtool.ir.syntax import address_space, split, take_type
from ptxtool.legalize.cuda_atomics import NOT_LOCAL
from ptxtool.legalize.finding import Finding

_SCOPE = r'(?: syncscope\("(?P<scope>[^"]*)"\))?'
_ORDER = "unordered|monotonic|acquire|release|acq_rel|seq_cst"
_ACCESS = re.compile(
    r"^  (?P<assign>%\S+ = )?(?P<kind>load atomic|store atomic|cmpxchg(?: weak)?|atomicrmw)"
    r"(?: volatile)?(?P<operation>(?<=atomicrmw) \w+|(?<=atomicrmw volatile) \w+|)"
    rf" (?P<operands>.*?){_SCOPE} (?P<order>{_ORDER})(?: (?P<on_failure>{_ORDER}))?"
    r", align (?P<align>\d+)(?P<metadata>.*)",
    re.M,
)
_FENCE = re.compile(rf"^  fence{_SCOPE} (?P<order>\w+)(?P<metadata>.*)", re.M)
_COMPILER_BARRIER = 'call void asm sideeffect "", "~{memory}"()'
# Other targets' names for a scope; one that is not here counts as the whole system.
_SCOPES = {
    **dict.fromkeys(("block", "singlethread", "workgroup", "wavefront", "subgroup"), "block"),
    **dict.fromkeys(("device", "agent"), "device"),
    "cluster": "cluster",
}
# The operations that the back end gives an `atom` of device scope, whatever scope they ask for.
# It builds all others from compare-and-swap, which keeps the scope.
_INSTRUCTIONS = {
    **{(op, f"i{n}"): f"{op}.b{n}" for op in ("and", "or", "xor") for n in (32, 64)},
    **{(op, f"i{n}"): f"add.u{n}" for op in ("add", "sub") for n in (32, 64)},
    **{(op, f"i{n}"): f"{op}.s{n}" for op in ("min", "max") for n in (32, 64)},
    **{(f"u{op}", f"i{n}"): f"{op}.u{n}" for op in ("min", "max") for n in (32, 64)},
    **{("xchg", t): f"exch.b{scalar_bits(t)}" for t in ("i32", "i64", "float", "double", "ptr")},
    ("uinc_wrap", "i32"): "inc.u32",
    ("udec_wrap", "i32"): "dec.u32",
    ("fadd", "float"): "add.f32",
    ("fadd", "double"): "add.f64",
    ("fadd", "half"): "add.noftz.f16",
    ("fadd", "bfloat"): "add.noftz.bf16",
}
_FIRST_ARCH = {"half": 70, "bfloat": 90}
_REGISTERS = {"float": "f", "double": "d", "i32": "r", "half": "h", "bfloat": "h"}


class _Access(NamedTuple):
    kind: str  # load, store, cmpxchg, or the operation of an atomicrmw
    type: str
    pointer_type: str
    scope: str
    order: str
    spaces: frozenset[int]  # where the pointer may point
    is_cudas: bool  # atomicAdd or its kin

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


def _scope(written: str | None, arch: Arch) -> str:
    scope = _SCOPES.get((written or "").removesuffix("-one-as"), "")
    return "device" if scope == "cluster" and arch.number < 90 else scope


def _operands(match: re.Match[str]) -> tuple[str, list[str]]:
    """The type that is accessed, and the typed operands with the pointer first."""
    operands = split(match["operands"])
    if match["kind"] == "load atomic":
        return operands[0], operands[1:]
    if match["kind"] == "store atomic":
        operands.reverse()
    return take_type(operands[1])[0], operands


def _accesses_memory_atomically(text: str) -> bool:
    return " atomic" in text or " cmpxchg " in text


def findings(module: Module) -> Iterator[Finding]:
    for function in module.functions():
        if not _accesses_memory_atomically(function.text):
            continue
        origins = PointerOrigins(function)
        for match in _ACCESS.finditer(function.text):
            value_type, (pointer, *values) = _operands(match)
            size = module.layout.size(value_type)
            what = f"{size * 8}-bit atomic operation in {{}}"
            if values and origins.of(*take_type(pointer)) == {CONSTANT}:
                note = "device code cannot write constant memory; use a global variable"
                yield Finding(function.name, match.start(), f"{what} is on constant memory", note)
            elif size > 16:
                note = "no GPU has one wider than 128 bits; guard the data with a lock"
                yield Finding(function.name, match.start(), what, note)
            elif int(match["align"]) < size:
                headline = f"{what} is aligned to only {match['align']} bytes"
                note = f"give the type or the object an alignment of {size}, with alignas({size})"
                yield Finding(function.name, match.start(), headline, note)
            elif size == 16:
                note = "a lock in its place would not exclude the host or other modules"
                yield Finding(function.name, match.start(), what, note, fixed_by_arch=90)


def repair(module: Module, arch: Arch) -> bool:
    helpers: dict[_Access, str] = {}

    def fence(match: re.Match[str]) -> str:
        if match["scope"] == "singlethread":
            return f"  {_COMPILER_BARRIER}{match['metadata']}"
        return f"  fence{_syntax(_scope(match['scope'], arch))} {match['order']}{match['metadata']}"

    def replace(match: re.Match[str]) -> str:
        value_type, operands = _operands(match)
        pointer_type, pointer = take_type(operands[0])
        access = _Access(
            match["operation"].strip() or match["kind"].split()[0],
            value_type,
            pointer_type,
            _scope(match["scope"], arch),
            _strongest(match["order"], match["on_failure"]),
            frozenset(origins.of(pointer_type, pointer)),
            NOT_LOCAL in match["metadata"],
        )
        if access.scope == (match["scope"] or "") and _is_lowered_right(access, arch):
            return match[0]
        name = helpers.setdefault(access, f"@ptxtool.atomic.{len(helpers)}")
        location = "".join(re.findall(r", !dbg !\d+", match["metadata"]))
        call = f"call {access.result} {name}({', '.join(operands)})"
        return f"  {match['assign'] or ''}{call}{location}"

    changed = False
    for function in module.functions():
        before = function.text
        if "  fence " in before:
            function.text = _FENCE.sub(fence, before)
        if _accesses_memory_atomically(before):
            origins = PointerOrigins(function)
            function.text = _ACCESS.sub(replace, function.text)
        changed |= function.text != before
    for access, name in helpers.items():
        _define(module, name, access, arch)
    return changed


def _strongest(order: str, on_failure: str | None) -> str:
    orders = {order, on_failure}
    if "seq_cst" in orders:
        return "seq_cst"
    if "acquire" in orders:
        return "acq_rel" if orders & {"release", "acq_rel"} else "acquire"
    return "monotonic" if order == "unordered" else order


def _needs_fences(access: _Access, arch: Arch) -> bool:
    keeps_order = not access.modifies and arch.number >= 70 and scalar_bits(access.type) <= 64
    return access.order != "monotonic" and not keeps_order


def _needs_system_atom(access: _Access, arch: Arch) -> bool:
    return (
        not access.scope
        and (access.kind, access.type) in _INSTRUCTIONS
        and arch.number >= _FIRST_ARCH.get(access.type, 60)
        and bool(access.spaces & {GENERIC, GLOBAL_SPACE})
    )


def _is_lowered_right(access: _Access, arch: Arch) -> bool:
    needs_more = _needs_fences(access, arch) or _needs_system_atom(access, arch)
    return not (access.may_be_local or needs_more)


def _define(module: Module, name: str, access: _Access, arch: Arch) -> None:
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

    before, instruction, after = _on_shared_data(access, arch, size)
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


def _on_shared_data(access: _Access, arch: Arch, size: int) -> tuple[list[str], str, list[str]]:
    """The instruction for memory that other threads can see, and what goes before and after."""
    before, after, order = [], [], access.order
    if _needs_fences(access, arch):
        fence = f"fence{_syntax(access.scope)}"
        if order != "acquire":
            before.append(f"{fence} {'seq_cst' if order == 'seq_cst' else 'release'}")
        if order != "release" and access.kind != "store":
            after.append(f"{fence} acquire")
        order = "monotonic"
    if not _needs_system_atom(access, arch):
        return before, access.instruction(order, size), after
    pointer, value, space = f"{access.pointer_type} %p", "%a", ""
    if access.spaces == {GLOBAL_SPACE}:
        space = ".global"
        if not address_space(access.pointer_type):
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


def _without_atomics(function: str) -> str:
    from ptxtool.ir import llvm

    native = llvm.parse(HEADER + function)
    llvm.run_passes(native, "lower_atomic")
    lowered = llvm.text_of(native).functions()[0].text
    return re.sub(r" #\d+ \{", " alwaysinline {", lowered, count=1)
