"""Unix archives: GNU, BSD and thin."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ptxtool.support.errors import InputError, message

MAGIC, THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"
_HEADER_SIZE = 60
_INDEX_FORMATS = {b"/": ">I", b"/SYM64/": ">Q"}


class Member(NamedTuple):
    name: str
    contents: bytes | Path  # a thin archive holds only where its members are
    indexed: list[str]  # the symbols that the archive's index lists for it


def members(data: bytes, path: Path) -> list[Member]:
    try:
        return list(_members(data, path))
    except (ValueError, struct.error) as error:
        cause = error if type(error) is _DamageError else "a header or the index is unreadable"
        headline = f"{path}: damaged archive: {cause}"
        raise InputError(message(headline, "delete it and build it again")) from None


class _DamageError(ValueError):
    pass


def _members(data: bytes, path: Path) -> Iterator[Member]:
    thin, offset = data.startswith(THIN_MAGIC), len(MAGIC)
    long_names = b""
    index: dict[int, list[str]] = {}
    while offset < len(data):
        header = data[offset : offset + _HEADER_SIZE]
        if header[58:] != b"`\n":
            raise _DamageError(f"there is no member header at byte {offset}")
        name, size = header[:16].rstrip(), int(header[48:58])
        is_table = name in (*_INDEX_FORMATS, b"//")
        start = offset + _HEADER_SIZE
        end = start if thin and not is_table else start + size
        if not start <= end <= len(data):
            raise _DamageError("it is truncated")
        body = data[start:end]
        if name == b"//":
            long_names = body
        elif is_table:
            index = _index(body, _INDEX_FORMATS[name])
        else:
            if name.startswith(b"#1/"):
                name, body = body[: int(name[3:])].rstrip(b"\0"), body[int(name[3:]) :]
            elif name.startswith(b"/"):
                name = long_names[int(name[1:].rstrip(b" /")) :].partition(b"\n")[0]
            text = os.fsdecode(name.removesuffix(b"/"))
            if not text.startswith("__.SYMDEF"):
                yield Member(text, path.parent / text if thin else body, index.pop(offset, []))
        offset = end + end % 2
    if index:
        raise _DamageError("it is truncated")


def _index(body: bytes, number_format: str) -> dict[int, list[str]]:
    width = struct.calcsize(number_format)
    (count,) = struct.unpack_from(number_format, body)
    offsets = struct.iter_unpack(number_format, body[width : width * (count + 1)])
    names = body[width * (count + 1) :].decode(errors="replace").split("\0")
    index: dict[int, list[str]] = {}
    for (offset,), name in zip(offsets, names, strict=False):
        index.setdefault(offset, []).append(name)
    return index
