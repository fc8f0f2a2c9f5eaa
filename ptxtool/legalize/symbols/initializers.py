"""Initial values that the back end prints wrongly or not at all.

It is right about the usual integers, floats and pointers, and arrays and structs of them. Anything
else is evaluated here, and handed over as plain bytes and addresses.
"""

import re
from collections.abc import Iterator

from ptxtool.ir.constants import Address, NotAnAddressError, computes, contents
from ptxtool.ir.globals import Variable
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import quote
from ptxtool.ir.types import Type
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.setting import Setting

_USUAL = ("i8", "i16", "i32", "i64", "half", "bfloat", "float", "double")
_BLANK = ("undef", "poison")


def findings(module: IrModule) -> Iterator[Finding]:
    for item, variable in module.variables():
        if computes(variable.value):
            try:
                list(contents(variable.type, variable.value, module.layout))
            except NotAnAddressError:
                yield Finding(
                    item.name,
                    0,
                    "the initial value of {} narrows or computes with the address of {}",
                    "a loader can only store a whole 64-bit address plus an offset; assign this"
                    " value in a kernel",
                    mentions=[*variable.mentions, item.name][0],
                )


def repair(module: IrModule, _: Setting) -> None:
    for item, variable in module.variables():
        is_usual = all(t in _USUAL or t.is_pointer for t in module.layout.leaves(variable.type))
        if not is_usual or variable.type in ("half", "bfloat") or computes(variable.value):
            item.variable = _as_bytes(variable, module)


def _as_bytes(variable: Variable, module: IrModule) -> Variable:
    size, variable = module.layout.size(variable.type), variable.aligned(module.layout)
    if variable.value in (*_BLANK, "zeroinitializer"):
        return variable._replace(type=Type(f"[{size} x i8]"))
    fields: list[tuple[str, str]] = []
    data, start = bytearray(size), 0

    def bytes_up_to(end: int) -> None:
        if end > start:
            fields.append((f"[{end - start} x i8]", f"c{quote(bytes(data[start:end]))}"))

    for offset, piece in contents(variable.type, variable.value, module.layout):
        if isinstance(piece, Address):
            bytes_up_to(offset)
            fields.append((Type.pointer(piece.seen_as), str(piece)))
            start = offset + 8
        else:
            data[offset : offset + len(piece)] = piece
    bytes_up_to(size)
    return variable._replace(
        type=Type(f"<{{ {', '.join(field_type for field_type, _ in fields)} }}>"),
        value=f"<{{ {', '.join(map(' '.join, fields))} }}>",
    )


def repair_ptx(ptx: str, _: Setting) -> str:
    """ptxas reads `name+-4` but not `name-4`."""
    return re.sub(
        r"^(?:\.\w+ )?\.(?:global|const) .*= .*-.*",
        lambda line: re.sub(r"(?<=[\w$)])-(?=\d)", "+-", line[0]),
        ptx,
        flags=re.M,
    )
