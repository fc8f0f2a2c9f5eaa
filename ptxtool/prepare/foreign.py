"""PTX and cubins, which are linked as they are."""

from ptxtool.formats.elf import Elf, refusing_damage
from ptxtool.formats.ptx.file import read_ptx
from ptxtool.inputs.code import DeviceCode
from ptxtool.legalize.requests import Requests
from ptxtool.prepare.summary import (
    FUNCTION,
    KERNEL,
    STRONG,
    VARIABLE,
    WEAK,
    Need,
    Prepared,
    Summary,
    Symbol,
)
from ptxtool.support.errors import InputError, message


def ptx(code: DeviceCode) -> Prepared:
    file, requests = read_ptx(code.data, code.name), Requests.in_ptx(code.data)
    kinds = {"entry": KERNEL, "func": FUNCTION}
    symbols = [
        Symbol(s.name, kinds.get(s.kind, VARIABLE), STRONG if s.linkage == "visible" else WEAK)
        for s in file.statements
        if s.is_definition and s.linkage
    ]
    external = (s for s in file.statements if s.linkage == "extern")
    needs = {s.name: Need() for s in external if not (s.kind == "shared" and "[]" in s.head)}
    limit = [f"--maxrregcount={requests.max_registers}"] if requests.max_registers else []
    summary = Summary(symbols, needs, arch=str(file.arch), ptxas_options=[*requests.ptxas, *limit])
    return Prepared(summary, file.text.encode())


def cubin(code: DeviceCode) -> Prepared:
    with refusing_damage(f"{code.name} is a damaged cubin", "build it again"):
        elf = Elf(code.data)
        entries = [each for each in elf.symbols() if each.binding != "local"]
    if not elf.is_relocatable:
        headline = f"{code.name} is a finished cubin, which cannot be linked again"
        raise InputError(message(headline, "link its inputs, or make it with 'ptxas -c'"))
    symbols, needs = [], {}
    for entry in entries:
        is_weak = entry.binding == "weak"
        if not entry.section:
            needs[entry.name] = Need(weak=is_weak)
            continue
        kind = FUNCTION if entry.is_function else VARIABLE
        is_kernel = f".nv.constant0.{entry.name}" in elf.sections
        symbols.append(
            Symbol(entry.name, KERNEL if is_kernel else kind, WEAK if is_weak else STRONG)
        )
    return Prepared(Summary(symbols, needs, arch=str(code.arch or "")), b"")
