"""Initial values that the back end prints wrongly or not at all.

It is right about the usual integers, floats and pointers, and arrays and structs of them. Anything
else is evaluated here, and handed over as plain bytes and addresses.
"""

import re
from collections.abc import Iterator

from ptxtool.ir.constants import Address, NotAnAddressError, contents
from ptxtool.ir.module import Module, Variable
from ptxtool.ir.syntax import GLOBAL, pointer_type, quote
from ptxtool.legalize.finding import Finding

_UNUSUAL_TYPE = re.compile(r"^(half|bfloat)|<\d|fp128|x86_fp80|i(?!(?:8|16|32|64)\b)\d")
_ARITHMETIC = re.compile(r"\b(ptrtoint|ptrtoaddr|add|sub|xor|trunc|bitcast) ")
_BLANK = ("undef", "poison")


def findings(module: Module) -> Iterator[Finding]:
    for item, variable in module.variables():
        if _ARITHMETIC.search(variable.value):
            try:
                list(contents(variable.type, variable.value, module.layout))
            except NotAnAddressError:
                other = GLOBAL.search(variable.value)
                yield Finding(
                    item.name,
                    0,
                    "the initial value of {} narrows or computes with the address of {}",
                    "a loader can only store a whole 64-bit address plus an offset; assign this"
                    " value in a kernel",
                    mentions=other[1] if other else item.name,
                )


def repair(module: Module) -> bool:
    changed = False
    for item, variable in module.variables():
        unusual = _UNUSUAL_TYPE.search(module.layout.literal(variable.type))
        if unusual or _ARITHMETIC.search(variable.value):
            item.variable = _as_bytes(variable, module)
            changed = True
    return changed


def _as_bytes(variable: Variable, module: Module) -> Variable:
    size, alignment = module.layout.extent(variable.type)
    if not variable.alignment:
        variable = variable._replace(options=(f"align {alignment}", *variable.options))
    if variable.value in (*_BLANK, "zeroinitializer"):
        return variable._replace(type=f"[{size} x i8]")
    fields: list[tuple[str, str]] = []
    data, start = bytearray(size), 0

    def bytes_up_to(end: int) -> None:
        if end > start:
            fields.append((f"[{end - start} x i8]", f"c{quote(bytes(data[start:end]))}"))

    for offset, piece in contents(variable.type, variable.value, module.layout):
        if isinstance(piece, Address):
            bytes_up_to(offset)
            fields.append((pointer_type(piece.seen_as), str(piece)))
            start = offset + 8
        else:
            data[offset : offset + len(piece)] = piece
    bytes_up_to(size)
    return variable._replace(
        type=f"<{{ {', '.join(field_type for field_type, _ in fields)} }}>",
        value=f"<{{ {', '.join(map(' '.join, fields))} }}>",
    )


def repair_ptx(ptx: str) -> str:
    """ptxas reads `name+-4` but not `name-4`."""
    return re.sub(
        r"^(?:\.\w+ )?\.(?:global|const) .*= .*-.*",
        lambda line: re.sub(r"(?<=[\w$)])-(?=\d)", "+-", line[0]),
        ptx,
        flags=re.M,
    )
