"""Find all the device code in a file, whatever holds it."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ptxtool.arch import Arch
from ptxtool.cubin.elf import Elf
from ptxtool.errors import InputError, message
from ptxtool.fatbin import MAGIC, is_fatbin, read_fatbin
from ptxtool.files import read_input
from ptxtool.inputs import archive, container, objects
from ptxtool.inputs.objects import ELF_MAGIC, MAX_INPUT_BYTES, Code

_MAGICS = (*objects.BITCODE_MAGICS, container.MAGIC, ELF_MAGIC, archive.MAGIC, archive.THIN_MAGIC)
_PTX_FILE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|//[^\n]*+|/\*.*?\*/)*+\.version\s", re.S)
# Each goes past its magic number, which the code of any program that loads images holds too.
_EMBEDDED = {
    "fatbin": re.compile(re.escape(MAGIC) + rb"\x01\0\x10\0.{8}[\x01-\x40]\0\x01\x01", re.S),
    "cubin": re.compile(ELF_MAGIC + rb"\x02\x01\x01[\x33\x41].{8}[\x01\x02]\0\xbe\0", re.S),
    "ptx": re.compile(rb"\.version \d+\.\d\s+\.target sm_[\w, ]+\s+\.address_size 64[^\0]*"),
}


class Contents(NamedTuple):
    format: str
    pieces: list[Code]  # besides the linker's forms, "ltoir" and "unknown"


def read_contents(path: Path) -> Contents:
    data, name = read_input(path, MAX_INPUT_BYTES), str(path)
    if is_fatbin(data):
        return Contents("fatbin", _fatbin(name, data))
    if _PTX_FILE.match(data):
        return Contents("ptx", [Code(name, "ptx", data)])
    if data and not data.startswith(_MAGICS) and path.suffix.lower() not in (".ll", ".ptx"):
        headline = f"{name} is not an object, an archive, LLVM IR, PTX, a cubin or a fatbin"
        raise InputError(message(headline, "give the result of 'ptxtool compile' or 'link'"))
    given = objects.read(path)
    if given.is_archive:
        return Contents("archive", list(_of_archive(given, data)))
    pieces = list(given.objects[0].code)
    if data.startswith(container.MAGIC):
        return Contents("container", pieces)
    if pieces and pieces[0].data == data:
        return Contents(pieces[0].form, pieces)
    return Contents("host", pieces or list(_embedded(name, data)))


def _of_archive(given: objects.Input, data: bytes) -> Iterator[Code]:
    for each, member in zip(given.objects, archive.members(data, given.path), strict=True):
        body = member.contents
        yield from each.code or _embedded(
            each.name, read_input(body, MAX_INPUT_BYTES) if isinstance(body, Path) else body
        )


def _fatbin(name: str, data: bytes) -> list[Code]:
    entries = read_fatbin(data, name)
    return [Code(name, each.kind, each.payload, Arch(each.arch, each.suffix)) for each in entries]


def _embedded(name: str, data: bytes) -> Iterator[Code]:
    """Images among a host file's data, as pyptx_embed, clang and nvcc leave them."""
    try:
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
                end = start + Elf(memoryview(data)[start:]).size if form == "cubin" else match.end()
                yield Code(name, form, data[start:end])
    except (ValueError, struct.error) as error:
        cause = "it is cut short" if isinstance(error, struct.error) else error
        raise InputError(message(f"{name} is damaged: {cause}", "build it again")) from None
