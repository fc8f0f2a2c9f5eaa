"""Find the files of a host link that carry device code."""

import mmap
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.driver.dialects.response_files import with_response_files
from ptxtool.formats import archive, bitcode, container, elf
from ptxtool.inputs import host, objects
from ptxtool.inputs.search import find_file
from ptxtool.support.files import read_input

_NAMES_NO_INPUT = re.compile(
    r"-[oLmzuehyR]|--?(output|library-path|plugin|dynamic-linker|soname|rpath(-link)?|Map"
    r"|dependency-file|just-symbols|out-implib|undefined|entry|mllvm)"
)
_STATIC = re.compile(r"--?(Bstatic|static|dn|non_shared)")
_DYNAMIC = re.compile(r"--?(Bdynamic|dy|call_shared)")
_SCRIPT_INPUTS = re.compile(r"\b(?:INPUT|GROUP)\s*\(((?:[^()]|\([^()]*\))*)\)")
_MAX_SCRIPT_BYTES = 1 << 20
_RELOCATABLE = b"\1\0"


class Carrier(NamedTuple):
    contents: objects.Input
    whole: bool  # linked whether or not anything needs it


class _Mode(NamedTuple):
    whole: bool = False
    static: bool = False


def input_files(words: Sequence[str], folders: Sequence[Path]) -> dict[Path, bool]:
    """Each with whether it is linked whole. A missing one is the host linker's to report."""
    whole: dict[Path, bool] = {}
    for path, mode in _Walk(folders).files(
        w for w in with_response_files(words) if w != "-Xlinker"
    ):
        whole[path] = whole.get(path, False) or mode.whole
    return whole


def unserved_hooks(files: Iterable[Path]) -> set[str]:
    """What relocatable objects want from a device link, unless one is among the files."""
    found = [pair for path in files if _may_carry(path, host.HOOK_MARKS) for pair in _hooks(path)]
    return {hook for hook, _ in found} - {hook for hook, is_defined in found if is_defined}


def carriers(files: Mapping[Path, bool]) -> list[Carrier]:
    waiting, found = unserved_hooks(files), []
    for path in files:
        if _may_carry(path, (*host.CLANGS_MARKS, *host.NVCCS_MARKS)):
            given = objects.read(path)
            left = [each for each in given.objects if waiting.issuperset(each.hooks)]
            if any(each.offloads or (each.hooks and each.code) for each in left):
                whole = files[path] or not given.is_archive
                found.append(Carrier(given._replace(objects=left), whole))
    return found


def _hooks(path: Path) -> Iterator[tuple[str, bool]]:
    data = read_input(path, objects.MAX_INPUT_BYTES)
    is_archive = data.startswith((archive.MAGIC, archive.THIN_MAGIC))
    for each in [m.contents for m in archive.members(data, path)] if is_archive else [data]:
        contents = read_input(each, objects.MAX_INPUT_BYTES) if isinstance(each, Path) else each
        yield from host.hooks_in(contents, str(path)).items()


class _Walk:
    """Follows the command line as a Unix linker does."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._modes = [_Mode()]
        self._spellings: dict[Path, Path] = {}  # the first that each file was named by

    def files(self, given: Iterable[str]) -> Iterator[tuple[Path, _Mode]]:
        words = iter(given)
        for word in words:
            path = None
            if word in ("-l", "--library"):
                path = self._library(next(words, ""))
            elif _NAMES_NO_INPUT.fullmatch(word):
                next(words, None)
            elif named := re.fullmatch(r"(?:-l|--library=)(.+)", word, re.S):
                path = self._library(named[1])
            elif word.startswith("-"):
                self._change_mode(word)
            else:
                path = find_file([word], [Path(), *self._folders])
            if path:
                is_new = path.resolve() not in self._spellings
                yield self._spellings.setdefault(path.resolve(), path), self._modes[-1]
                yield from self.files(_script_inputs(path)) if is_new else ()

    def _library(self, name: str) -> Path | None:
        names = [f"lib{name}.so"] * (not self._modes[-1].static) + [f"lib{name}.a"]
        return find_file([name[1:]] if name.startswith(":") else names, self._folders)

    def _change_mode(self, option: str) -> None:
        modes = self._modes
        if option.endswith("-whole-archive"):
            modes[-1] = modes[-1]._replace(whole="no-" not in option)
        elif _STATIC.fullmatch(option) or _DYNAMIC.fullmatch(option):
            modes[-1] = modes[-1]._replace(static=bool(_STATIC.fullmatch(option)))
        elif option == "--push-state":
            modes.append(modes[-1])
        elif option == "--pop-state" and len(modes) > 1:
            modes.pop()


def _script_inputs(path: Path) -> list[str]:
    """A linker script may stand in for a library, and name others."""
    with path.open("rb") as file:
        start = file.read(len(archive.MAGIC))
        if start.startswith((elf.MAGIC, archive.MAGIC, archive.THIN_MAGIC, *bitcode.MAGICS)):
            return []
        text = (start + file.read(_MAX_SCRIPT_BYTES)).decode(errors="surrogateescape")
    lists = " ".join(_SCRIPT_INPUTS.findall(re.sub(r"/\*.*?\*/", " ", text, flags=re.S)))
    names = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^\s,()]+)', lists)]
    return [str(find_file([name], [path.parent]) or name) for name in names]


def _may_carry(path: Path, marks: Sequence[bytes]) -> bool:
    """Most of a link's bytes are the host's alone, and this spares parsing them."""
    if path.name == "libcudadevrt.a":  # which the device link opens by itself, if it has to
        return False
    with path.open("rb") as file:
        start = file.read(18)
        if start.startswith((archive.THIN_MAGIC, container.MAGIC)):
            return True
        is_object = start.startswith(elf.MAGIC) and start[16:] == _RELOCATABLE
        if not (is_object or start.startswith((archive.MAGIC, *bitcode.MAGICS))):
            return False
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(data.find(mark) >= 0 for mark in marks)
