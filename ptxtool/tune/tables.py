"""Tables that nothing writes."""

import re
from collections.abc import Collection

from ptxtool.ir.constants import elements
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Data
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import uses_of
from ptxtool.ir.syntax import NAME, spell
from ptxtool.ir.types import CONSTANT, GLOBAL_SPACE, SHARED, Type
from ptxtool.legalize.symbols.directives import annotations, managed_variables

_OWN_COPY = ("internal", "private", "linkonce_odr")  # no other file declares such a variable
_ASKED_FOR = b"ptxtool.constant\0"
_AS_GENERIC = re.compile(rf"\(ptr addrspace\({CONSTANT}\) @({NAME}) to ptr\)")
_DIRECT = re.compile(rf"addrspace\({CONSTANT}\)[^@,=\n]* @({NAME})(?![-\w$.]| to ptr\))")


def constant_by_request(module: IrModule) -> set[str]:
    return {item.name for item, text, _ in annotations(module) if text == _ASKED_FOR}


def to_global_memory(module: IrModule, asked_for: Collection[str]) -> None:
    """clang puts every const variable in constant memory, and nvcc only those that ask for it. That
    memory holds 64 KiB in all, and serves a warp one address at a time."""
    tables = {
        item.name: item
        for item, variable in module.variables()
        if (variable.space, variable.keyword) == (CONSTANT, "constant")
        if item.linkage in _OWN_COPY and item.name not in asked_for
    }
    if not tables or module.metadata.has_types:
        return
    text = "\n".join(each.text for each in module.globals.values())
    if re.search(rf"\.const\b|to ptr addrspace\({CONSTANT}\)", text):  # it counts on the space
        return
    for name in _DIRECT.findall(text):
        tables.pop(name, None)

    def moved(use: re.Match[str]) -> str:
        return f"(ptr addrspace({GLOBAL_SPACE}) @{use[1]} to ptr)" if use[1] in tables else use[0]

    for item in module.globals.values():
        item.text = _AS_GENERIC.sub(moved, item.text)
    for item in tables.values():
        item.variable = item.variable.in_space(GLOBAL_SPACE)


def fix_values(module: IrModule, unknown_to_the_host: Collection[str]) -> None:
    """A variable that the host never names and the device only reads is a constant. It leaves the
    image's symbols, so that an attempt to write it through the driver is an error."""
    names = set(map(spell, unknown_to_the_host)) - managed_variables(module)
    for item, variable in list(module.variables()) if names else ():
        if item.name in names and variable.space != SHARED and _is_only_read(module, item):
            qualifiers = variable.qualifiers.without("externally_initialized")
            item.variable = variable._replace(keyword="constant", qualifiers=qualifiers)
            item.text = item.with_linkage("internal")
            item.options = item.options.without("comdat")
            _let_go(module, item.name)


def _let_go(module: IrModule, name: str) -> None:
    """clang keeps it for the host's sake."""
    if isinstance(kept := module.globals.pop("llvm.compiler.used", None), Data):
        rest = [str(each) for each in elements(kept.variable.value) if name not in each.mentions]
        own, value = Type(f"[{len(rest)} x ptr]"), f"[{', '.join(rest)}]"
        kept.variable = kept.variable._replace(type=own, value=value)
        module.globals |= {kept.name: kept} if rest else {}


def _is_only_read(module: IrModule, variable: Data) -> bool:
    others = (each for each in module.globals.values() if not each.name.startswith("llvm."))
    users = [each for each in others if each.position_of(variable.name)]
    mention = re.compile(rf" asm .*{re.escape(variable.name)}")
    if module.assembly or any(mention.search(each.text) for each in module.functions()):
        return False
    return all(
        isinstance(user, Function) and all(map(_only_reads, uses_of(f"@{variable.name}", user)))
        for user in users
    )


def _only_reads(use: Instruction | Call) -> bool:
    if isinstance(use, Call) or "ptrto" in str(use):
        return False
    is_a_step = use.opcode in ("getelementptr", "select", "phi", "addrspacecast")
    return is_a_step or (use.opcode == "load" and not use.flags)
