"""Open one piece of device code. This runs in a worker, since damaged bitcode can kill LLVM."""

import io
import re

from ptxtool.arch import LLVM_MAJOR, TRIPLE
from ptxtool.errors import InputError, message
from ptxtool.inputs.objects import COMPILE_FOR_DEVICE, Code
from ptxtool.inputs.text import decode, pasting_hint
from ptxtool.ir import llvm
from ptxtool.ir.module import DATA_LAYOUT, Module
from ptxtool.legalize import host_layout, passes
from ptxtool.legalize.requests import Requests, requests_of
from ptxtool.link.job import REMARK_OPTIONS
from ptxtool.link.parallel.workers import printed_so_far
from ptxtool.link.read.summarize import summarize
from ptxtool.link.read.summary import (
    FUNCTION,
    KERNEL,
    STRONG,
    VARIABLE,
    WEAK,
    Need,
    Summary,
    Symbol,
)
from ptxtool.ptx.file import PtxFile, read_ptx

MAX_NESTING = 200


def scan(code: Code, *, remarks: bool = False) -> tuple[bytes, bytes]:
    """The encoded summary, and the text that later stages work from."""
    if code.form == "cubin":
        return _cubin_summary(code).encode(), b""
    if code.form == "ptx":
        ptx = read_ptx(code.data, code.name)
        return _ptx_summary(ptx, Requests.in_ptx(code.data)).encode(), ptx.text.encode()
    module = llvm.text_of(read_ir(code))
    for_ptxas = sorted({word for _, requests in requests_of(module) for word in requests.ptxas})
    left_to_us = passes.as_written(module)
    unlike_the_host, said = host_layout.findings(module), ""
    if left_to_us and not any("optnone" in each for each in module.attributes.values()):
        module, said = _simplified(module, remarks)
    try:
        summary = summarize(module, fully_optimized=not left_to_us)
        summary = summary._replace(
            remarks=said, ptxas_options=for_ptxas, unlike_the_host=unlike_the_host
        )
        return summary.encode(), str(module).encode()
    except RecursionError:
        limit = f"the limit of {MAX_NESTING} levels"
        raise InputError(f"{code.name} has a type or constant nested deeper than {limit}") from None


def _simplified(module: Module, remarks: bool) -> tuple[Module, str]:
    """Enough of the optimisation that clang was told to leave out for sizes to mean something."""
    llvm.set_options(REMARK_OPTIONS * remarks)
    native, printed = llvm.parse(module), len(printed_so_far())
    llvm.optimize(native, llvm.machine(speed_level=1), 1, unroll=False)
    return llvm.text_of(native), printed_so_far()[printed:]


def as_bitcode(code: Code) -> bytes:
    return bytes(read_ir(code).as_bitcode())


def read_ir(code: Code) -> llvm.Native:
    data: bytes | str = code.data
    if code.form == "ll":
        data = decode(code.data, code.name)
        _check_nesting(data, code.name)
        # Alignments that the text leaves out are filled in while it is parsed.
        data = f'target datalayout = "{DATA_LAYOUT}"\n{data}'
    try:
        native = llvm.read(data)
    except RuntimeError as error:
        raise InputError(_unreadable(code, str(error))) from None
    if native.triple and not native.triple.startswith("nvptx64"):
        headline = f"{code.name} was compiled for {native.triple}, not for {TRIPLE}"
        raise InputError(message(headline, COMPILE_FOR_DEVICE))
    if re.search(r"p[0-5]?:32", native.data_layout):
        headline = f"{code.name} was compiled with 32-bit pointers"
        raise InputError(message(headline, "compile it without -fcuda-short-ptr"))
    native.triple, native.data_layout = TRIPLE, DATA_LAYOUT
    return native


def _check_nesting(ir: str, name: str) -> None:
    """LLVM's parser recurses until its stack runs out."""
    depth = 0
    for token in re.finditer(r'"[^"]*"|;.*|([\[({<])|([\])}>])', ir):
        depth += bool(token[1]) - bool(token[2])
        if depth > MAX_NESTING:
            line = ir.count("\n", 0, token.start()) + 1
            raise InputError(f"{name}:{line}: nested deeper than the limit of {MAX_NESTING} levels")


def _unreadable(code: Code, error: str) -> str:
    lines = [line for line in error.splitlines() if line and not line.endswith("parsing error")]
    if code.form == "ll":
        at = re.match(r"<string>:(\d+):(\d+): error(.*)", lines[0])
        first = f":{int(at[1]) - 1}:{at[2]}{at[3]}" if at else f": {lines[0]}"  # we added a line
        return message(code.name + first, *lines[1:3], pasting_hint("".join(lines[1:2])))
    producer = re.search(r"Producer: 'LLVM(\d+)", error)
    if producer and int(producer[1]) > LLVM_MAJOR:
        return message(
            f"{code.name} is bitcode of LLVM {producer[1]}, newer than our LLVM {LLVM_MAJOR}",
            f"compile it with clang {LLVM_MAJOR} or older, or with 'ptxtool compile'",
        )
    return damaged(code, lines[0])


def damaged(code: Code, cause: str) -> str:
    if code.form == "ll":
        return f"LLVM cannot read {code.name}: {cause}"
    return message(
        f"{code.name} is truncated, damaged or invalid bitcode: {cause}",
        f"compile it again, with clang {LLVM_MAJOR} or older",
    )


def _ptx_summary(ptx: PtxFile, requests: Requests) -> Summary:
    found = ptx.statements
    kinds = {"entry": KERNEL, "func": FUNCTION}
    symbols = [
        Symbol(s.name, kinds.get(s.kind, VARIABLE), STRONG if s.linkage == "visible" else WEAK)
        for s in found
        if s.is_definition and s.linkage
    ]
    needs = {s.name: Need() for s in found if s.linkage == "extern"}
    limit = [f"--maxrregcount={requests.max_registers}"] if requests.max_registers else []
    return Summary(symbols, needs, arch=str(ptx.arch), ptxas_options=[*requests.ptxas, *limit])


def _cubin_summary(code: Code) -> Summary:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    symbols, needs = [], {}
    try:
        cubin = ELFFile(io.BytesIO(code.data))
        if cubin["e_type"] != "ET_REL":
            headline = f"{code.name} is a finished cubin, which cannot be linked again"
            raise InputError(message(headline, "link its inputs, or make it with 'ptxas -c'"))
        table = cubin.get_section_by_name(".symtab")
        for entry in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
            binding = entry["st_info"]["bind"]
            if binding == "STB_LOCAL":
                continue
            if entry["st_shndx"] == "SHN_UNDEF":
                needs[entry.name] = Need(weak=binding == "STB_WEAK")
                continue
            kind = FUNCTION if entry["st_info"]["type"] == "STT_FUNC" else VARIABLE
            is_kernel = cubin.get_section_by_name(f".nv.constant0.{entry.name}") is not None
            linkage = WEAK if binding == "STB_WEAK" else STRONG
            symbols.append(Symbol(entry.name, KERNEL if is_kernel else kind, linkage))
    except ELFError as error:
        raise InputError(f"{code.name} is a damaged cubin: {error}") from None
    return Summary(symbols, needs, arch=str(code.arch or ""))
