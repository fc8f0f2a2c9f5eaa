"""LLVM's offload container: device images, each with its triple and architecture."""

import struct
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from ptxtool.support.errors import InputError, message

MAGIC = b"\x10\xff\x10\xad"
_VERSION = 1
_HEADER = struct.Struct("<4sIQQQ")  # magic, version, size, entry offset, entry size
_ENTRY = struct.Struct("<HHIQQQQ")  # kinds, flags, strings offset and count, image offset and size
_STRING = struct.Struct("<QQ")
_ALIGNMENT = 8
_MAX_STRINGS = 256
_DEBUG = "ptxtool-debug"


class ImageKind(IntEnum):
    NONE = 0
    OBJECT = 1
    BITCODE = 2
    CUBIN = 3
    FATBIN = 4
    PTX = 5


class Model(IntEnum):
    """The programming model, which decides the runtime that an image is registered with."""

    NONE = 0
    OPENMP = 1
    CUDA = 2


class OffloadImage(NamedTuple):
    data: bytes
    triple: str
    arch: str
    kind: int = ImageKind.BITCODE
    offload_kind: int = Model.NONE
    debug: str = ""  # "full" if it was compiled to be debugged


def pack(images: Iterable[OffloadImage]) -> bytes:
    return b"".join(map(_pack_one, images))


def _pack_one(image: OffloadImage) -> bytes:
    table_at = _HEADER.size + _ENTRY.size
    strings = [("triple", image.triple), ("arch", image.arch)]
    strings += [(_DEBUG, image.debug)] * bool(image.debug)
    text_at = table_at + len(strings) * _STRING.size
    table = text = b""
    for key, value in strings:
        table += _STRING.pack(text_at + len(text), text_at + len(text) + len(key) + 1)
        text += f"{key}\0{value}\0".encode()
    text, data = _padded(text), _padded(image.data)
    data_at = text_at + len(text)
    header = _HEADER.pack(MAGIC, _VERSION, data_at + len(data), _HEADER.size, _ENTRY.size)
    places = table_at, len(strings), data_at, len(image.data)
    entry = _ENTRY.pack(image.kind, image.offload_kind, 0, *places)
    return header + entry + table + text + data


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % _ALIGNMENT)


def unpack(data: bytes, name: str) -> list[OffloadImage]:
    """Read containers that follow each other, as they do in an object after `ld -r`."""
    images, start = [], 0
    try:
        while start < len(data):
            if data[start] == 0:  # a linker's padding
                start += 1
                continue
            magic, version, size, entry_at, _ = _HEADER.unpack_from(data, start)
            if magic != MAGIC:
                raise ValueError("there is no container header")
            if version != _VERSION:
                raise ValueError(f"its version is {version}, and only {_VERSION} is known")
            if size < _HEADER.size + _ENTRY.size:
                raise ValueError("its size is out of range")
            images.append(_unpack_one(_part(data, start, size, "its size"), entry_at))
            start += size
    except (ValueError, struct.error) as error:
        cause = error if isinstance(error, ValueError) else "its header is cut short"
        headline = f"{name}: damaged offload container at byte {start}: {cause}"
        raise InputError(message(headline, "compile the file again")) from None
    return images


def _unpack_one(data: bytes, entry_at: int) -> OffloadImage:
    entry = _ENTRY.unpack(_part(data, entry_at, _ENTRY.size, "its entry"))
    kind, offload_kind, _, table_at, count, image_at, image_size = entry
    if count > _MAX_STRINGS:
        raise ValueError("its string count is out of range")
    table = _STRING.iter_unpack(_part(data, table_at, count * _STRING.size, "its string table"))
    strings = {_string(data, key): _string(data, value) for key, value in table}
    if "triple" not in strings:
        raise ValueError("it names no target triple")
    image = _part(data, image_at, image_size, "its image")
    arch, debug = (strings.get(key, "") for key in ("arch", _DEBUG))
    return OffloadImage(image, strings["triple"], arch, kind, offload_kind, debug)


def _part(data: bytes, offset: int, size: int, what: str) -> bytes:
    if offset + size > len(data):
        raise ValueError(f"{what} is out of range")
    return data[offset : offset + size]


def _string(data: bytes, offset: int) -> str:
    end = data.find(b"\0", min(offset, len(data)))
    if end < 0:
        raise ValueError("a string is out of range")
    return data[offset:end].decode(errors="replace")
