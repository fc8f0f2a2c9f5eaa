"""Have LLVM read an input, or say why it cannot."""

import re

from ptxtool.formats.text import decode, pasting_hint
from ptxtool.inputs.code import DeviceCode
from ptxtool.inputs.objects import COMPILE_FOR_DEVICE
from ptxtool.ir import llvm
from ptxtool.ir.module import DATA_LAYOUT, IrModule
from ptxtool.prepare import data_layout
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import LLVM_MAJOR, TRIPLE

MAX_NESTING = 200


def as_bitcode(code: DeviceCode) -> bytes:
    return bytes(_read(code)[0].as_bitcode())


def read_ir(code: DeviceCode) -> IrModule:
    return _read(code)[1]


def _read(code: DeviceCode) -> tuple[llvm.Native, IrModule]:
    try:
        return _read_and_check(code)
    except UnicodeDecodeError:  # LLVM prints some names, and quotes them in errors, as they are
        raise InputError(damaged(code, "a name in it is not UTF-8")) from None


def _read_and_check(code: DeviceCode) -> tuple[llvm.Native, IrModule]:
    data: bytes | str = code.data
    if code.form == "ll":
        data = decode(code.data, code.name)
        _check_nesting(data, code.name)
        # Alignments that the text leaves out are filled in while it is parsed.
        data = f'target datalayout = "{DATA_LAYOUT}"\n{data}'
    try:
        native = llvm.read(data, code.only)
    except RuntimeError as error:
        raise InputError(_unreadable(code, str(error))) from None
    if native.triple and not native.triple.startswith("nvptx64"):
        headline = f"{code.name} was compiled for {native.triple}, not for {TRIPLE}"
        raise InputError(message(headline, COMPILE_FOR_DEVICE))
    if re.search(r"p[0-5]?:32", native.data_layout):
        headline = f"{code.name} was compiled with 32-bit pointers"
        raise InputError(message(headline, "compile it without -fcuda-short-ptr"))
    own_layout, native.triple, native.data_layout = native.data_layout, TRIPLE, DATA_LAYOUT
    module = llvm.text_of(native)
    if own_layout not in ("", DATA_LAYOUT):
        data_layout.check(module, own_layout, code.name)
    return native, module


def _check_nesting(ir: str, name: str) -> None:
    """LLVM's parser recurses until its stack runs out."""
    depth = 0
    for token in re.finditer(r'"[^"]*"|;.*|([\[({<])|([\])}>])', ir):
        depth += bool(token[1]) - bool(token[2])
        if depth > MAX_NESTING:
            line = ir.count("\n", 0, token.start()) + 1
            raise InputError(f"{name}:{line}: nested deeper than the limit of {MAX_NESTING} levels")


def _unreadable(code: DeviceCode, error: str) -> str:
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


def damaged(code: DeviceCode, cause: str) -> str:
    if code.form == "ll":
        return f"LLVM cannot read {code.name}: {cause}"
    return message(
        f"{code.name} is truncated, damaged or invalid bitcode: {cause}",
        f"compile it again, with clang {LLVM_MAJOR} or older",
    )
