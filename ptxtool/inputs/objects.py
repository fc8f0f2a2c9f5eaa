"""Recognise input files by their contents."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.arch import Arch
from ptxtool.errors import InputError, message
from ptxtool.files import read_input
from ptxtool.inputs import archive, container

MAX_INPUT_BYTES = 2 << 30
BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
ELF_MAGIC = b"\x7fELF"
_EM_CUDA = (190).to_bytes(2, "little")
COMPILE_FOR_DEVICE = (
    "compile it with 'ptxtool compile', or in CMake put it in a pyptx_add_library target"
)


class Code(NamedTuple):
    """One piece of device code."""

    name: str  # as messages show it
    form: str  # bitcode, ll, ptx or cubin
    data: bytes
    arch: Arch | None = None  # what its container says that it is for


class Object(NamedTuple):
    """A file or archive member. One with no code is a host object."""

    name: str
    code: Sequence[Code]
    indexed: Sequence[str] = ()  # what an archive's index says that it defines

    def code_for(self, arch: Arch | None) -> list[Code]:
        """What was built for the newest architecture that `arch` can run. If there is none, the
        nearest, so that the link can name the functions that are too new."""
        built = sorted({code.arch for code in self.code if code.arch})
        runnable = [each for each in built if not arch or arch.can_run(each)]
        chosen = runnable[-1:] or built[:1]
        return [code for code in self.code if not code.arch or code.arch in chosen]


class Input(NamedTuple):
    path: Path
    objects: list[Object]
    is_archive: bool
    files: list[Path]  # all that was read: a thin archive's members too


def read(path: Path) -> Input:
    data = read_input(path, MAX_INPUT_BYTES)
    if not data.startswith((archive.MAGIC, archive.THIN_MAGIC)):
        return Input(path, [Object(str(path), _code(str(path), path.suffix, data))], False, [path])
    objects, files = [], [path]
    for member in archive.members(data, path):
        name, contents = f"{path}({member.name})", member.contents
        if isinstance(contents, Path):
            files.append(contents)
            contents = read_input(contents, MAX_INPUT_BYTES)
        # The index of a fat object is about its host code, and a thin archive's may be stale.
        trusted = contents.startswith(BITCODE_MAGICS) and contents is member.contents
        code = _code(name, Path(member.name).suffix, contents)
        objects.append(Object(name, code, member.indexed if trusted else ()))
    return Input(path, objects, True, files)


def _code(name: str, suffix: str, data: bytes) -> list[Code]:
    if data.startswith(BITCODE_MAGICS):
        return [Code(name, "bitcode", data)]
    if data.startswith(container.MAGIC):
        return _contained(name, data)
    if data.startswith(ELF_MAGIC) and data[18:20] == _EM_CUDA:
        return [Code(name, "cubin", data)]
    if data.startswith(ELF_MAGIC):
        return []
    if suffix.lower() in (".ll", ".ptx"):
        return [Code(name, suffix.lower()[1:], data)]
    if not data:
        raise InputError(message(f"{name} is empty", "delete it and build it again"))
    raise InputError(
        message(
            f"{name} is not LLVM bitcode, an archive, a cubin, a .ll or a .ptx file",
            "a source file goes through 'ptxtool compile' first",
        )
    )


def _contained(name: str, data: bytes) -> list[Code]:
    found = []
    for image in container.unpack(data, name):
        if image.triple.startswith("nvptx"):
            suffix = ".ptx" if image.kind == container.ImageKind.PTX else ""
            if image.data.startswith(container.MAGIC):
                raise InputError(f"{name}: damaged offload container: it holds another")
            arch = Arch.named(image.arch)
            found += [code._replace(arch=arch) for code in _code(name, suffix, image.data)]
    return found
