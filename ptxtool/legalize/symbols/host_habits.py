"""Attributes, flags, sections and assembly that mean something only on a host."""

import re

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import DATA_LAYOUT, IrModule
from ptxtool.ir.syntax import quote, string_bytes
from ptxtool.legalize.symbols import openmp
from ptxtool.target.arch import TRIPLE

_HOST_ATTRIBUTE = re.compile(
    r"ssp\w*|safestack|shadowcallstack|sanitize_\w+|uwtable|naked|fn_ret_thunk_extern"
    r"|probe-stack|split-stack|fentry-call|tune-cpu|zero-call-used-regs|use-soft-float"
    r"|(patchable|instrument)-function[-\w]*|function-instrument|xray-[-\w]+"
    # The optimiser knows no library calls on this target, so these would only stop inlining.
    r"|no-builtin[-\w]+"
)
_ASSEMBLER_DIRECTIVE = re.compile(
    rb"\s*(#.*|\.(globl|ident|symver|hidden|protected|previous|text|popsection|\w+_syntax|"
    rb"weak\s+\w|(push)?section\s+\"?\.(note|gnu|comment))\b.*)?"
)
_DEBUG_FLAGS = (
    '!{i32 7, !"Dwarf\\20Version", i32 2}',
    '!{i32 2, !"Debug\\20Info\\20Version", i32 3}',
)


def repair(module: IrModule) -> None:
    module.settings["target triple"] = f'"{TRIPLE}"'
    module.settings["target datalayout"] = f'"{DATA_LAYOUT}"'
    for group, attributes in module.attributes.items():
        module.attributes[group] = attributes.only(lambda n: not _HOST_ATTRIBUTE.fullmatch(n))
    lines = [line for text in module.assembly for line in string_bytes(text).split(b"\n")]
    module.assembly = [_ascii(line) for line in lines if not _ASSEMBLER_DIRECTIVE.fullmatch(line)]
    for function in module.functions():
        function.rewrite_calls(_assembly_in_ascii, ["asm"])
        function.drop_metadata("srcloc")  # an offset in the source, which only clang could use
    _replace_module_flags(module)


def _ascii(ptx: bytes) -> str:
    # Other bytes can only be in comments, and CUDA 12's ptxas rejects them even there.
    return quote(ptx.decode("ascii", "ignore").encode())


def _assembly_in_ascii(call: Call, _: Writer) -> Call | None:
    assert call.assembly
    text = call.assembly[0]
    if string_bytes(text).isascii():
        return None
    return call._replace(callee=call.callee.replace(text, _ascii(string_bytes(text)), 1))


def _replace_module_flags(module: IrModule) -> None:
    """Flags such as wchar_size and PIC Level stop a merge when they differ, and do nothing."""
    nodes = module.metadata
    flags = [*map(nodes.add, _DEBUG_FLAGS * bool(nodes.units())), *openmp.flags(module)]
    kept = {name: nodes.named.get(name) for name in ("llvm.dbg.cu", "nvvm.annotations")}
    nodes.named = {k: v for k, v in (kept | {"llvm.module.flags": flags}).items() if v}


def for_merging(module: IrModule) -> None:
    """For a merged library, which keeps all else that its inputs had."""
    _replace_module_flags(module)
    for item in module.globals.values():
        if item.linkage.startswith("linkonce"):  # a merge drops these unless they are used
            item.linkage = item.linkage.replace("linkonce", "weak")
