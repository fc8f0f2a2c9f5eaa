"""PTX's directives that clang has no word for: `.maxnreg` and `.managed`."""

from collections.abc import Iterator

from ptxtool.ir.constants import elements
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Global
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand
from ptxtool.legalize.requests import requests_of

REGISTER_LIMITS = ("nvvm.maxntid", "nvvm.reqntid", "nvvm.minctasm", "nvvm.maxnreg")
MANAGED_SECTION = '"ptxtool.managed"'
_TABLE, _FOR_THE_BACK_END = "llvm.global.annotations", "nvvm.annotations"


def repair(module: IrModule) -> None:
    for item, name, numbers in annotations(module):
        if name == b"ptxtool.maxnreg\0" and isinstance(item, Function):
            _limit_registers(module, item, numbers[0].number or 0)
        elif name == b"ptxtool.managed\0":
            _make_managed(module, item)
    module.globals.pop(_TABLE, None)
    for item in (each for each in module.data() if MANAGED_SECTION in each.text):
        item.options = item.options.without("section")
        _make_managed(module, item)
    for function, requests in requests_of(module):
        has_own_limit = module.attributes_of(function).has(*REGISTER_LIMITS)
        if requests.max_registers and function.is_kernel and not has_own_limit:
            _limit_registers(module, function, requests.max_registers)


def managed_variables(module: IrModule) -> set[str]:
    entries = map(module.metadata.items, module.metadata.named.get(_FOR_THE_BACK_END, ()))
    subjects = (Operand.parse(entry[0]) for entry in entries if '!"managed"' in entry)
    return {name for each in subjects for name in each.mentions}


def annotations(module: IrModule) -> Iterator[tuple[Global, bytes | None, list[Operand]]]:
    """An entry has a symbol, a text, a file and the arguments."""
    table = module.variable(_TABLE)
    for entry in elements(table.value) if table else ():
        symbol, *rest = entry.mentions
        text, _, *arguments = filter(None, map(module.variable, rest))
        yield module.globals[symbol], text.string, elements(arguments[0].value) if arguments else []


def _make_managed(module: IrModule, item: Global) -> None:
    pointer = Type.pointer(module.space_of(item.name))
    node = module.metadata.add(f'!{{{pointer} @{item.name}, !"managed", i32 1}}')
    module.metadata.named.setdefault(_FOR_THE_BACK_END, []).append(node)


def _limit_registers(module: IrModule, kernel: Function, count: int) -> None:
    module.edit_attributes(kernel, lambda old: old.plus(f'"nvvm.maxnreg"="{count}"'))
