"""What a GPU cannot do, and no sound repair can give it."""

from collections.abc import Iterator

from ptxtool.ir.function import Function
from ptxtool.ir.globals import Variable, is_intrinsic
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import LOCAL
from ptxtool.legalize.finding import Finding

_START_UP_SECTIONS = (".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors")
_WIDE_FLOATS = ("fp128", "x86_fp80", "ppc_fp128")
_ARITHMETIC = (
    *("fadd", "fsub", "fmul", "fdiv", "frem", "fcmp"),
    *("fpext", "fptrunc", "fptosi", "fptoui", "sitofp", "uitofp"),
)
_MOST_ALIGNED_PARAMETER = 128
_NO_JUMPS = "a GPU cannot jump between functions; return an error code"
_INTRINSICS = {
    "llvm.eh.sjlj.setjmp": ("{} uses __builtin_setjmp", _NO_JUMPS),
    "llvm.eh.sjlj.longjmp": ("{} uses __builtin_longjmp", _NO_JUMPS),
    "llvm.clear_cache": ("{} flushes the instruction cache", "device code cannot write code"),
}


def is_in_start_up_section(variable: Variable) -> bool:
    return variable.options.value("section").strip('"').startswith(_START_UP_SECTIONS)


def findings(module: IrModule) -> Iterator[Finding]:
    refused = {name: why for stem, why in _INTRINSICS.items() for name in module.intrinsics(stem)}
    for function in module.functions():
        calls = (
            Finding(function.name, c.position, *refused[c.function])
            for c in function.calls(refused)
        )
        for kind in calls, _wide_arithmetic(function), _over_aligned(function):
            yield from filter(None, [next(kind, None)])
    for item, variable in module.variables():
        if variable.qualifiers.has("thread_local"):
            note = "a GPU has no thread-local storage; use a local, or an array indexed by thread"
            yield Finding(item.name, 0, "{} is thread_local", note)
        if variable.space == LOCAL:
            note = "only a function's own variables can be there"
            yield Finding(item.name, 0, "{} is a global variable in local memory", note)
        if is_in_start_up_section(variable):
            note = "use __attribute__((constructor)) or __attribute__((destructor))"
            yield Finding(item.name, 0, "{} is in a start-up section, which PTX lacks", note)
    for item in module.data():
        if item.variable.keyword == "ifunc":
            note = "no loader runs its resolver; call through a function pointer"
            yield Finding(item.name, 0, "{} is an ifunc", note)


def _wide_arithmetic(function: Function) -> Iterator[Finding]:
    if not function.may_use(*_WIDE_FLOATS):
        return
    used = [
        (each.position, [each.type, each.cast_to]) for each in function.instructions(*_ARITHMETIC)
    ]
    for call in function.calls():
        if is_intrinsic(call.function):
            used.append((call.position, [each.type for each in call.arguments]))
    for position, types in sorted(used):
        for wide in (each.element for each in types if each.element in _WIDE_FLOATS):
            note = "a GPU has no instruction for it; use double"
            yield Finding(function.name, position, f"{{}} computes with {wide}", note)


def _over_aligned(function: Function) -> Iterator[Finding]:
    if not function.may_use("byval("):
        return
    calls = ((call.position, call.arguments) for call in function.calls(having="byval("))
    for position, operands in (0, function.signature.parameters), *calls:
        for each in operands:
            alignment = int(each.attributes.value("align") or 0)
            if each.by_value and alignment > _MOST_ALIGNED_PARAMETER:
                headline = f"{{}} passes a struct by value that is aligned to {alignment} bytes"
                note = "PTX aligns a parameter to at most 128 bytes; pass a pointer"
                yield Finding(function.name, position, headline, note)
