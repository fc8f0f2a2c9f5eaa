"""PTX's directives that clang has no word for: `.maxnreg` and `.managed`."""

import re
from collections.abc import Iterator

from ptxtool.ir.module import Global, Module
from ptxtool.ir.syntax import GLOBAL, split
from ptxtool.legalize.requests import requests_of

REGISTER_LIMIT = re.compile(r'"nvvm\.(maxntid|reqntid|minctasm|maxnreg)"')
_TABLE = "llvm.global.annotations"


def repair(module: Module) -> None:
    for item, name, number in _annotations(module):
        if name == "maxnreg":
            _limit_registers(module, item, number)
        elif name == "managed":
            _mark_managed(module, item)
    module.globals.pop(_TABLE, None)
    for function, requests in requests_of(module):
        has_own_limit = REGISTER_LIMIT.search(module.attributes_of(function))
        if requests.max_registers and function.is_kernel and not has_own_limit:
            _limit_registers(module, function, requests.max_registers)


def managed_variables(module: Module) -> set[str]:
    return set(re.findall(r'@(\S+), !"managed", i32 1\}', module.metadata))


def _annotations(module: Module) -> Iterator[tuple[Global, str, int]]:
    """Those that our header writes. An entry has a symbol, a text, a file and the arguments."""
    entries = split(module.globals[_TABLE].variable.value[1:-1]) if _TABLE in module.globals else []
    for entry in entries:
        item, text, _, *arguments = (module.globals[name] for name in GLOBAL.findall(entry))
        if ours := re.fullmatch(r'c"ptxtool\.(\w+)\\00"', text.variable.value):
            number = re.search(r"i32 (\d+)", arguments[0].variable.value) if arguments else None
            yield item, ours[1], int(number[1]) if number else 0


def _limit_registers(module: Module, kernel: Global, count: int) -> None:
    module.set_attributes(kernel, f'{module.attributes_of(kernel)} "nvvm.maxnreg"="{count}"')


def _mark_managed(module: Module, item: Global) -> None:
    number = module.metadata.count("\n!")
    pointer = f"ptr addrspace({item.variable.space}) @{item.name}"
    module.metadata += f'\n!{number} = !{{{pointer}, !"managed", i32 1}}'
    listed = re.findall(r"!\d+", module.named_metadata.get("!nvvm.annotations", ""))
    module.named_metadata["!nvvm.annotations"] = f"!{{{', '.join([*listed, f'!{number}'])}}}"
