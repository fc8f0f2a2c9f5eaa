"""Attributes, flags, sections and assembly that mean something only on a host."""

import re

from ptxtool.arch import TRIPLE
from ptxtool.ir.module import DATA_LAYOUT, Module
from ptxtool.ir.syntax import quote, string_bytes
from ptxtool.legalize import openmp, reflection

_HOST_ATTRIBUTE = re.compile(
    r"(ssp\w*|safestack|shadowcallstack|sanitize_\w+|uwtable\S*|naked|fn_ret_thunk_extern"
    r'|"(probe-stack|split-stack|fentry-call|tune-cpu|zero-call-used-regs|use-soft-float'
    r"|(patchable|instrument)-function[-\w]*|function-instrument|xray-[-\w]+"
    # The optimiser knows no library calls on this target, so these would only stop inlining.
    r'|no-builtin[-\w]+)"\S*)'
)
_ASSEMBLER_DIRECTIVE = re.compile(
    rb"\s*(#.*|\.(globl|ident|symver|hidden|protected|previous|text|popsection|\w+_syntax|"
    rb"weak\s+\w|(push)?section\s+\"?\.(note|gnu|comment))\b.*)?"
)
_DEBUG_FLAGS = (
    '!{i32 7, !"Dwarf\\20Version", i32 2}',
    '!{i32 2, !"Debug\\20Info\\20Version", i32 3}',
)


def repair(module: Module) -> None:
    module.settings["target triple"] = f'"{TRIPLE}"'
    module.settings["target datalayout"] = f'"{DATA_LAYOUT}"'
    for group, attributes in module.attributes.items():
        kept = [word for word in attributes.split(" ") if not _HOST_ATTRIBUTE.fullmatch(word)]
        module.attributes[group] = " ".join(kept)
    lines = [line for text in module.assembly for line in string_bytes(text).split(b"\n")]
    ptx = [line for line in lines if not _ASSEMBLER_DIRECTIVE.fullmatch(line)]
    module.assembly = [quote(line.decode("ascii", "ignore").encode()) for line in ptx]
    for function in module.functions(" asm "):
        function.text = re.sub(r'( asm (?:\w+ )*)("[^"]*")', _ascii_only, function.text)
    _replace_module_flags(module)


def _ascii_only(match: re.Match[str]) -> str:
    # Other bytes can only be in comments, and CUDA 12's ptxas rejects them even there.
    return match[1] + quote(string_bytes(match[2]).decode("ascii", "ignore").encode())


def _replace_module_flags(module: Module) -> None:
    """Flags such as wchar_size and PIC Level stop a merge when they differ, and do nothing."""
    named = module.named_metadata
    module.named_metadata = {
        name: named[name] for name in ("!llvm.dbg.cu", "!nvvm.annotations") if name in named
    }
    if flags := [*_DEBUG_FLAGS * ("!llvm.dbg.cu" in named), *openmp.flags(module)]:
        nodes = dict(enumerate(flags, module.metadata.count("\n!")))
        module.metadata += "".join(f"\n!{number} = {flag}" for number, flag in nodes.items())
        module.named_metadata["!llvm.module.flags"] = f"!{{{', '.join(f'!{n}' for n in nodes)}}}"


def for_merging(module: Module) -> Module:
    """For a merged library, which keeps all else that its inputs had."""
    reflection.repair(module)
    _replace_module_flags(module)
    for item in module.globals.values():
        if item.linkage.startswith("linkonce"):  # a merge drops these unless they are used
            item.text = item.text.replace(" linkonce", " weak", 1)
    return module
