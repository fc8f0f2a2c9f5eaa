"""Shared memory exists only while a block runs: nothing can initialise it or hold its address."""

import re
from collections.abc import Iterator

from ptxtool.ir.module import SHARED, Global, Module, Variable
from ptxtool.ir.syntax import GLOBAL, replace_local, starting_with
from ptxtool.legalize.finding import Finding

_SHARED_ADDRESS = re.compile(rf"ptr addrspace\({SHARED}\) {GLOBAL.pattern}")


def _shared_address_in(variable: Variable) -> re.Match[str] | None:
    return _SHARED_ADDRESS.search(f"{variable.type} {variable.value}")


def findings(module: Module) -> Iterator[Finding]:
    for item, variable in module.variables():
        if variable.space == SHARED and variable.value not in ("undef", "poison"):
            yield Finding(
                item.name,
                0,
                "shared variable {} has an initial value, which nothing would give it",
                "even zero counts: declare it __shared__ or __attribute__((loader_uninitialized)),"
                " and set it in the kernel",
            )
        elif address := _shared_address_in(variable):
            yield Finding(
                item.name,
                0,
                "{} is initialised with the address of shared variable {}",
                "that address exists only while a block runs: assign it in the kernel",
                mentions=address[1],
            )


def repair(module: Module) -> bool:
    """The optimiser turns a switch into a table. A table of shared addresses that is only read
    is built on the stack of each function that reads it."""
    changed = False
    for table, variable in module.variables():
        private = table.linkage in ("private", "internal") and variable.keyword == "constant"
        if private and _shared_address_in(variable):
            users = [i for i in module.globals.values() if _uses(i, table) and i is not table]
            texts = [_with_own_copy(user, table.name, variable) for user in users]
            if all(texts):
                for user, text in zip(users, texts, strict=True):
                    user.text = text
                table.variable = variable._replace(value="undef")
                changed = True
    return changed


def _uses(item: Global, table: Global) -> bool:
    return table.name in GLOBAL.findall(item.text)


def _with_own_copy(function: Global, table: str, variable: Variable) -> str:
    """The function's new text, or none if it does more with the table than read it."""
    if not function.is_function or variable.space:
        return ""
    copy = f"%table.{len(function.text)}"
    header, _, body = replace_local(function.text, f"@{table}", copy).partition("\n")
    # A constant expression cannot hold a local, so the address becomes an instruction.
    body = re.sub(
        rf"^(  \S+ = load .*, ptr) (getelementptr[ a-z]*) \((.*{re.escape(copy)}, .*)\)",
        lambda m: f"  {copy}.{m.start()} = {m[2]} {m[3]}\n{m[1]} {copy}.{m.start()}",
        body,
        flags=re.M,
    )
    pointers = [copy]
    for pointer in pointers:
        operand = rf"{re.escape(pointer)}(?![-\w$.])"
        for line in re.findall(rf"^.*ptr[^,\n]* {operand}.*", body, re.M):
            if derived := re.match(r"  (\S+) = getelementptr ", line):
                pointers.append(derived[1])
            elif not re.search(rf" = load |@llvm\.memcpy[^,]*, [^,]*{operand}|#dbg_", line):
                return ""
    fill = (
        f"  {copy} = alloca {variable.type}, align {max(variable.alignment, 16)}\n"
        f"  store {variable.type} {variable.value}, ptr {copy}\n"
    )
    return f"{header}\n{starting_with(fill, body)}"
