"""What a GPU cannot do, and no sound repair can give it."""

from collections.abc import Iterator

from ptxtool.ir import llvm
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
_NAMED = {
    "llvm.eh.sjlj.setjmp": ("{} uses __builtin_setjmp", _NO_JUMPS),
    "llvm.eh.sjlj.longjmp": ("{} uses __builtin_longjmp", _NO_JUMPS),
    "llvm.clear_cache": ("{} flushes the instruction cache", "device code cannot write code"),
}
# Why, and the intrinsics that it is true of.
_MISSING = {
    "PTX does not show its stack frames or registers": """
        addressofreturnaddress sponentry stackaddress stackguard read_register write_register
        read_volatile_register init.trampoline adjust.trampoline pcmarker experimental.stackmap""",
    "a GPU has no floating-point environment; each llvm.nvvm intrinsic names its own rounding": """
        set.rounding get.fpenv set.fpenv reset.fpenv get.fpmode set.fpmode reset.fpmode
        fptrunc.round experimental.constrained""",
    "LLVM cannot lower it for this target; write it with plain operations": """
        memcpy.element memmove.element memset.element clmul sdiv.fix udiv.fix matrix vscale
        experimental.vector.extract.last.active vector.partial.reduce
        experimental.widenable.condition""",
}
_UNKNOWN = "LLVM 22 has no intrinsic of this name; NVIDIA's own NVVM has some that it lacks"


def is_in_start_up_section(variable: Variable) -> bool:
    return variable.options.value("section").strip('"').startswith(_START_UP_SECTIONS)


def findings(module: IrModule) -> Iterator[Finding]:
    refused = _refused_intrinsics(module)
    for function in module.functions():
        calls = (
            Finding(function.name, c.position, *refused[c.function])
            for c in function.calls(refused)
        )
        for kind in (
            calls,
            _wide_arithmetic(function),
            _over_aligned(function),
            _odd_operands(module, function),
        ):
            yield from filter(None, [next(kind, None)])
    for item, variable in module.variables():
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


def _refused_intrinsics(module: IrModule) -> dict[str, tuple[str, str]]:
    notes = dict.fromkeys(llvm.unknown_intrinsics(module), _UNKNOWN)
    for note, stems in _MISSING.items():
        notes |= dict.fromkeys(module.intrinsics(*(f"llvm.{each}" for each in stems.split())), note)
    refused = {name: (f"{{}} calls {name}", note) for name, note in notes.items()}
    return refused | {name: why for stem, why in _NAMED.items() for name in module.intrinsics(stem)}


def _odd_operands(module: IrModule, function: Function) -> Iterator[Finding]:
    if function.may_use("<vscale x "):  # sealed text has these words nowhere but in the type
        yield Finding(function.name, 0, "{} uses a scalable vector", "give it a fixed length")
    if function.may_use_odd_integers():
        for access in function.instructions("extractelement", "insertelement"):
            if access.type.element.bits.bit_count() > 1 and access.operands[-1].is_local:
                headline = f"{{}} chooses a lane of {access.type} at run time"
                note = "LLVM looks for it in the wrong place; give the lanes a power of two of bits"
                yield Finding(function.name, access.position, headline, note)
    for call in function.calls(["asm"]):
        for own in (
            *(call.result.members or [call.result]),
            *(each.type for each in call.arguments),
        ):
            if (own.is_vector and module.layout.size(own) > 8) or own.is_struct or own.is_array:
                what = own if own.is_vector else "a struct or an array"
                headline = f"{{}} gives assembly an operand that no register holds: {what}"
                yield Finding(
                    function.name, call.position, headline, "pass its elements one by one"
                )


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
