"""Reads the entries of a fatbin, NVIDIA's container of cubins and PTX."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.formats.elf import Elf
from ptxtool.support.errors import InputError, message

MAGIC = b"\x50\xed\x55\xba"
MAX_PAYLOAD = 1 << 30
# Our own: PTX that follows a cubin, for a loader that takes no fatbin and reads only the ELF file.
TRAILER, TRAILER_MAGIC = struct.Struct("<8sQ"), b"ptxtool\0"

_HEADER = struct.Struct("<4s2xHQ")  # magic, header size, size of the entries
# kind, header size, padded size, compressed size, architecture, flags, decompressed size
_ENTRY = struct.Struct("<H2xIQI8xI8xQ8xQ")
_KINDS = {1: "ptx", 2: "cubin", 8: "ltoir"}
_LZ4, _ZSTD = 0x2000, 0x8000
_SUFFIXES = {0x100000: "a", 0x200000: "f"}


class Entry(NamedTuple):
    kind: str  # ptx, cubin, ltoir or unknown
    arch: int  # 90 for sm_90 and for sm_90a
    suffix: str  # "a", "f" or ""
    payload: bytes  # decompressed; PTX has no terminator, and unknown kinds stay as stored
    compressed: bool


def is_fatbin(data: bytes) -> bool:
    return data.startswith(MAGIC)


def with_trailer(cubin: bytes, ptx: bytes) -> bytes:
    return cubin + TRAILER.pack(TRAILER_MAGIC, len(ptx)) + ptx


def without_trailer(image: bytes) -> tuple[bytes, bytes]:
    """The cubin, and any PTX."""
    size = Elf(image).size
    has_one = image.startswith(TRAILER_MAGIC, size)
    return (image[:size], image[size + TRAILER.size :]) if has_one else (image, b"")


def read_fatbin(data: bytes, name: str) -> list[Entry]:
    """The entries of one fatbin, or of several in a row. `name` is for messages."""
    return [entry for entries in read_fatbins(data, name) for entry in entries]


def read_fatbins(data: bytes, name: str) -> list[list[Entry]]:
    """The same, with each fatbin's entries apart."""
    try:
        return [list(_entries(body)) for body in _bodies(data)]
    except (struct.error, ValueError) as error:
        cause = "it is cut short" if isinstance(error, struct.error) else error
        raise InputError(message(f"{name} is a damaged fatbin: {cause}", "link it again")) from None


def _bodies(data: bytes) -> Iterator[bytes]:
    while data:
        magic, header_size, size = _HEADER.unpack_from(data)
        if magic != MAGIC or header_size < _HEADER.size:
            raise ValueError("a header is wrong")
        yield _part(data, header_size, size)
        data = data[header_size + size :].lstrip(b"\0")


def _entries(body: bytes) -> Iterator[Entry]:
    at = 0
    while at < len(body):
        code, header_size, size, packed_size, arch, flags, full_size = _ENTRY.unpack_from(body, at)
        if header_size < _ENTRY.size:
            raise ValueError("an entry's header is wrong")
        kind = _KINDS.get(code, "unknown")
        payload = _part(body, at + header_size, size)
        compressed = bool(flags & (_LZ4 | _ZSTD))
        if compressed and kind in ("ptx", "cubin"):  # NVIDIA scrambles its LTO IR
            payload = _decompress(_part(payload, 0, packed_size), flags, full_size)
        if kind == "ptx":
            payload = payload.partition(b"\0")[0]
        suffix = next((text for bit, text in _SUFFIXES.items() if flags & bit), "")
        yield Entry(kind, arch, suffix, payload, compressed)
        at += header_size + size


def _part(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ValueError("it is cut short")
    return data[start : start + size]


def _decompress(packed: bytes, flags: int, size: int) -> bytes:
    import cramjam

    if size > MAX_PAYLOAD:
        raise ValueError(f"an entry is larger than the limit of {MAX_PAYLOAD >> 20} MiB")
    payload = bytearray(size)
    try:
        if flags & _ZSTD:
            written = cramjam.zstd.decompress_into(packed, payload)
        else:
            written = cramjam.lz4.decompress_block_into(packed, payload, output_len=size)
    except cramjam.DecompressionError:
        raise ValueError("an entry does not decompress") from None
    return bytes(payload[:written])
