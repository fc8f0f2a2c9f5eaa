"""Recognise input files by their contents."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from ptxtool.formats import archive, bitcode, container, elf, fatbin
from ptxtool.inputs import host
from ptxtool.inputs.code import DeviceCode, Object
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import read_input
from ptxtool.target.arch import Arch

MAX_INPUT_BYTES = 2 << 30
BITCODE_MAGICS = bitcode.MAGICS
COMPILE_FOR_DEVICE = (
    "compile it with 'ptxtool compile', or in CMake put it in a pyptx_add_library target"
)


class Input(NamedTuple):
    path: Path
    objects: list[Object]
    is_archive: bool
    files: list[Path]  # all that was read: a thin archive's members too


def read(path: Path, shown_as: str = "") -> Input:
    data = read_input(path, MAX_INPUT_BYTES)
    if not data.startswith((archive.MAGIC, archive.THIN_MAGIC)):
        return Input(path, _objects(shown_as or str(path), path.suffix, data), False, [path])
    objects, files = [], [path]
    for member in archive.members(data, path):
        name, contents = f"{path}({member.name})", member.contents
        if isinstance(contents, Path):
            files.append(contents)
            contents = read_input(contents, MAX_INPUT_BYTES)
        for each in _objects(name, Path(member.name).suffix, contents):
            # The index of a fat object is about its host code, and a thin archive's may be stale.
            is_plain = [(c.form, c.data) for c in each.code] == [("bitcode", member.contents)]
            objects.append(each._replace(indexed=member.indexed if is_plain else ()))
    if any(each.offloads for each in objects):
        objects = _as_host_library(objects)
    return Input(path, objects, True, files)


def code_in(name: str, suffix: str, data: bytes) -> list[DeviceCode]:
    """All the device code of one file or archive member."""
    return [code for each in _objects(name, suffix, data) for code in each.code]


def _objects(name: str, suffix: str, data: bytes) -> list[Object]:
    if data.startswith(container.MAGIC):
        cargo = host.Cargo([data])
    elif _is_host_bitcode(data) or (data.startswith(elf.MAGIC) and not elf.is_cubin(data)):
        cargo = host.cargo_of(data, name)
    else:
        return [Object(name, [_code(name, suffix, data)])]
    images = [image for part in cargo.containers for image in container.unpack(part, name)]
    groups = list(_by_source(_contained(name, images)))
    groups += [group for part in cargo.fatbins for group in _in_fatbins(name, part)]
    if not (images or groups or data.startswith(elf.MAGIC)):  # its reader names the target
        return [Object(name, [_code(name, suffix, data)])]
    offloads = sorted({(image.offload_kind, image.triple) for image in images})
    objects = []
    for group in groups or [[]]:
        source = PurePath(bitcode.origin(group[0].data).source).name if len(groups) > 1 else ""
        own = f"{name}({source})" if source else name
        code = [each._replace(name=own) for each in group]
        about_the_host = cargo.registered, offloads, _is_host_bitcode(data), cargo.hooks
        objects.append(Object(own, code, (), *about_the_host, any(i.debug for i in images)))
    return objects


def _is_host_bitcode(data: bytes) -> bool:
    triple = bitcode.origin(data).triple
    return bool(triple) and not triple.startswith("nvptx")


def _code(name: str, suffix: str, data: bytes) -> DeviceCode:
    if data.startswith(BITCODE_MAGICS):
        return DeviceCode(name, "bitcode", data)
    if elf.is_cubin(data):
        # Its architecture is a byte of e_flags: the second from version 8 of the ABI on.
        number = int.from_bytes(data[48:50][data[8] >= 8 :][:1])
        return DeviceCode(name, "cubin", data, Arch(number) if number else None)
    if suffix.lower() in (".ll", ".ptx"):
        return DeviceCode(name, suffix.lower()[1:], data)
    if not data:
        raise InputError(message(f"{name} is empty", "delete it and build it again"))
    raise InputError(
        message(
            f"{name} is not LLVM bitcode, an archive, a cubin, a .ll or a .ptx file",
            "a source file goes through 'ptxtool compile' first",
        )
    )


def _contained(name: str, images: Iterable[container.OffloadImage]) -> Iterator[DeviceCode]:
    for image in images:
        if not image.triple.startswith("nvptx"):
            continue
        if fatbin.is_fatbin(image.data):
            yield from (code for group in _in_fatbins(name, image.data) for code in group)
            continue
        is_ptx = image.kind == container.ImageKind.PTX
        if not (is_ptx or image.data.startswith(BITCODE_MAGICS) or elf.is_cubin(image.data)):
            headline = f"{name}: damaged offload container: an image is not bitcode, PTX or a cubin"
            raise InputError(message(headline, "compile the file again"))
        code = _code(name, ".ptx", image.data)
        yield code._replace(arch=Arch.named(image.arch) or code.arch)


def _by_source(pieces: Iterable[DeviceCode]) -> Iterator[list[DeviceCode]]:
    """`ld -r` leaves the images of several sources in a row, and each may have other GPUs."""
    group: list[DeviceCode] = []
    for code in pieces:
        if not all(_are_alternatives(code, other) for other in group):
            yield group
            group = []
        group.append(code)
    yield from [group] if group else []


def _are_alternatives(one: DeviceCode, other: DeviceCode) -> bool:
    if not (one.arch and other.arch) or (one.arch, one.form) == (other.arch, other.form):
        return False
    return bitcode.origin(one.data).source == bitcode.origin(other.data).source


def _in_fatbins(name: str, data: bytes) -> Iterator[list[DeviceCode]]:
    for entries in fatbin.read_fatbins(data, name):
        usable = [each for each in entries if each.kind in ("cubin", "ptx")]
        if entries and not usable:
            headline = f"{name} holds only NVIDIA's LTO IR, which LLVM cannot read"
            raise InputError(message(headline, "compile it without -dlto"))
        if usable:
            yield [DeviceCode(name, e.kind, e.payload, Arch(e.arch, e.suffix)) for e in usable]


def _as_host_library(objects: Sequence[Object]) -> list[Object]:
    """Its plain bitcode may be the host's. And members that differ only in the GPU that their
    names end in, as those of OpenMP's runtime do, are one member for several GPUs."""
    result: list[Object] = []
    places: dict[str, int] = {}
    for each in objects:
        if not each.offloads and any(_is_host_bitcode(code.data) for code in each.code):
            each = Object(each.name, [])
        stem, gpu, _ = each.name.rpartition(f"{each.code[0].arch}.") if each.code else ("",) * 3
        if gpu and len(each.code) == 1:
            place = places.setdefault(stem, len(result))
            if place < len(result) and _is_variant(each, result[place]):
                result[place] = result[place]._replace(code=[*result[place].code, *each.code])
                continue
        result.append(each)
    return result


def _is_variant(one: Object, other: Object) -> bool:
    return not (one.registered or other.registered) and all(
        one.code[0].arch != code.arch for code in other.code
    )
