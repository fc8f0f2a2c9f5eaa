"""Large tables of plain data go around LLVM, which would print them several times, and in the end a
byte at a time. It sees a variable whose value it may not assume."""

import math
import re
import struct
from collections.abc import Collection, Iterator

from ptxtool.ir.constants import Address, NotAnAddressError, contents
from ptxtool.ir.globals import Data, Variable
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import quote, unquote
from ptxtool.ir.types import SHARED, Type
from ptxtool.legalize.setting import Setting

_LARGE = 1 << 20  # in characters
_UNKNOWN = "externally_initialized"


def take_out(module: IrModule) -> dict[str, bytes]:
    """The bytes of each, by its name."""
    tables = {}
    for item in module.data():
        if len(item.text) > _LARGE and _keeps_its_name(module, item):
            variable = item.variable
            # The optimiser would take others apart.
            is_one_piece = variable.keyword == "constant" or variable.qualifiers.has(_UNKNOWN)
            if is_one_piece and variable.space != SHARED and (data := _bytes(module, variable)):
                item.variable = variable._replace(value="zeroinitializer")
                tables[unquote(item.name)] = data
    return tables


def _keeps_its_name(module: IrModule, item: Data) -> bool:
    others = (each.variable for each in module.data() if len(each.text) <= _LARGE)
    has_alias = any(each.keyword == "alias" and item.name in each.mentions for each in others)
    return not (has_alias or item.name.isdigit())


def _bytes(module: IrModule, variable: Variable) -> bytes | None:
    data = bytearray(module.layout.size(variable.type))
    try:
        for at, piece in contents(variable.type, variable.value, module.layout):
            if isinstance(piece, Address):
                return None
            data[at : at + len(piece)] = piece
    except NotAnAddressError:
        return None
    return bytes(data)


def hide(module: IrModule, names: Collection[str]) -> list[str]:
    """From the optimiser, which would take their values for zeros. Gives those to `show` again."""
    return [each.name for each in module.data() if unquote(each.name) in names and _hide(each)]


def show(module: IrModule, hidden: Collection[str]) -> None:
    for item in (each for each in module.data() if each.name in hidden):
        variable = item.variable
        item.variable = variable._replace(qualifiers=variable.qualifiers.without(_UNKNOWN))


def _hide(item: Data) -> bool:
    """True unless its value was hidden already."""
    variable = item.variable
    if variable.qualifiers.has(_UNKNOWN):
        return False
    item.variable = variable._replace(qualifiers=variable.qualifiers.plus(_UNKNOWN))
    return True


def repair(module: IrModule, setting: Setting) -> None:
    for item in module.data() if setting.tables else ():
        data = setting.tables.get(unquote(item.name)) if item.is_definition else None
        if data and setting.constructors:  # they are evaluated now, and may use it
            variable, own = item.variable, Type(f"[{len(data)} x i8]")
            item.variable = variable.aligned(module.layout)._replace(
                type=own, value=f"c{quote(data)}"
            )
        elif data:
            _hide(item)


def repair_ptx(ptx: str, setting: Setting) -> str:
    if setting.constructors or not (tables := setting.tables):
        return ptx

    def defined(declared: re.Match[str]) -> str:
        start, alignment, name = declared.groups()
        data = tables[name]
        width = math.gcd(len(data), 8)
        own = f".align {max(int(alignment), width)} .b{8 * width} {name}[{len(data) // width}]"
        return f"{start}{own} = {{{','.join(_words(data, width))}}};"

    names = "|".join(map(re.escape, tables))
    pattern = rf"^((?:\.visible )?\.(?:global|const) .*)\.align (\d+) \.b8 ({names})\[\d+\];"
    present = len(set(re.findall(rf"(?<![\w$])(?:{names})(?=\[)", ptx)))
    ptx, filled = re.subn(pattern, defined, ptx, flags=re.M)
    assert filled == present, "a table would be left empty"
    return ptx


def _words(data: bytes, width: int) -> Iterator[str]:
    code = {1: "B", 2: "H", 4: "I", 8: "Q"}[width]
    return (f"{word:#x}" for (word,) in struct.iter_unpack(f"<{code}", data))
