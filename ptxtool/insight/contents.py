"""Find all the device code in a file, whatever holds it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ptxtool.formats import archive, container
from ptxtool.formats.bitcode import MAGICS as BITCODE_MAGICS
from ptxtool.formats.elf import MAGIC as ELF_MAGIC
from ptxtool.formats.elf import Elf, refusing_damage
from ptxtool.formats.fatbin import MAGIC, is_fatbin, read_fatbin
from ptxtool.inputs.code import DeviceCode
from ptxtool.inputs.objects import MAX_INPUT_BYTES, code_in
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import read_input
from ptxtool.target.arch import Arch

_MAGICS = (*BITCODE_MAGICS, container.MAGIC, ELF_MAGIC)
_PTX_FILE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|//[^\n]*+|/\*.*?\*/)*+\.version\s", re.S)
# Each goes past its magic number, which the code of any program that loads images holds too.
_EMBEDDED = {
    "fatbin": re.compile(re.escape(MAGIC) + rb"\x01\0\x10\0.{8}[\x01-\x40]\0\x01\x01", re.S),
    "cubin": re.compile(ELF_MAGIC + rb"\x02\x01\x01[\x33\x41].{8}[\x01\x02]\0\xbe\0", re.S),
    "ptx": re.compile(rb"\.version \d+\.\d\s+\.target sm_[\w, ]+\s+\.address_size 64[^\0]*"),
}


class Contents(NamedTuple):
    format: str
    pieces: list[DeviceCode]  # besides the linker's forms, "ltoir" and "unknown"


def read_contents(path: Path) -> Contents:
    data = read_input(path, MAX_INPUT_BYTES)
    if not data.startswith((archive.MAGIC, archive.THIN_MAGIC)):
        return _contents(str(path), path.suffix, data)
    pieces = []
    for member in archive.members(data, path):
        body = member.contents
        body = read_input(body, MAX_INPUT_BYTES) if isinstance(body, Path) else body
        pieces += _contents(f"{path}({member.name})", Path(member.name).suffix, body).pieces
    return Contents("archive", pieces)


def _contents(name: str, suffix: str, data: bytes) -> Contents:
    if is_fatbin(data):
        return Contents("fatbin", _fatbin(name, data))
    suffix = ".ptx" if _PTX_FILE.match(data) else suffix.lower()
    if data and not data.startswith(_MAGICS) and suffix not in (".ll", ".ptx"):
        headline = f"{name} is not an object, an archive, LLVM IR, PTX, a cubin or a fatbin"
        raise InputError(message(headline, "give the result of 'ptxtool compile' or 'link'"))
    pieces = code_in(name, suffix, data)
    if data.startswith(container.MAGIC):
        return Contents("container", pieces)
    if pieces and pieces[0].data == data:
        return Contents(pieces[0].form, pieces)
    return Contents("host", pieces or list(_embedded(name, data)))


def _fatbin(name: str, data: bytes) -> list[DeviceCode]:
    entries = read_fatbin(data, name)
    return [
        DeviceCode(name, each.kind, each.payload, Arch(each.arch, each.suffix)) for each in entries
    ]


def _embedded(name: str, data: bytes) -> Iterator[DeviceCode]:
    """Images among a host file's data, as pyptx_embed, clang and nvcc leave them."""
    with refusing_damage(f"{name} is damaged", "build it again"):
        if data.startswith(ELF_MAGIC + b"\2\1"):  # 64 bits, little-endian
            Elf(data)  # refuses one that is cut short
        found = [(m, form) for form, pattern in _EMBEDDED.items() for m in pattern.finditer(data)]
        end = 0
        for match, form in sorted(found, key=lambda pair: pair[0].start()):
            if (start := match.start()) < end:
                continue  # it is inside the last
            if form == "fatbin":
                end = start + 16 + int.from_bytes(data[start + 8 : start + 16], "little")
                yield from _fatbin(name, data[start:end])
            else:
                end = start + Elf(data, start).size if form == "cubin" else match.end()
                yield DeviceCode(name, form, data[start:end])
