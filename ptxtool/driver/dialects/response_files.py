"""Open @FILE arguments, which are quoted as for GCC and clang."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ptxtool.support.errors import InputError, message
from ptxtool.support.files import read_input

MAX_BYTES = 64 << 20  # of all the files together
MAX_FILES = 10_000
MAX_DEPTH = 16
MAX_ARGUMENTS = 1_000_000

_QUOTED = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_WORD = re.compile(
    rf"""^[ \t]*+\#(?!\S)[^\n]*+|((?:[^\s"'\\]++|\\.|{_QUOTED})++)|(["'])""", re.S | re.M | re.A
)
_QUOTING = re.compile(rf"\\.|{_QUOTED}", re.S)
_ESCAPE = re.compile(r"\\(?:\n|(.))")


class _Opener:
    def __init__(self) -> None:
        self._bytes = self._files = self._arguments = 0

    def words(self, arguments: Iterable[str], within: tuple[Path, ...] = ()) -> Iterator[str]:
        for argument in arguments:
            for word in argument.split(",")[1:] if argument.startswith("-Wl,") else [argument]:
                if word.startswith("@"):
                    path = Path(word[1:])
                    yield from self.words(self._read(path, within), (*within, path))
                    continue
                self._arguments += 1
                if self._arguments > MAX_ARGUMENTS:
                    raise InputError(f"there are more than the limit of {MAX_ARGUMENTS} arguments")
                yield word

    def _read(self, path: Path, within: tuple[Path, ...]) -> Iterator[str]:
        if path in within:
            raise InputError(f"the response file {path} includes itself")
        if len(within) == MAX_DEPTH:
            raise InputError(f"{path}: response files nest deeper than the limit of {MAX_DEPTH}")
        data = read_input(path, MAX_BYTES)
        self._bytes, self._files = self._bytes + len(data), self._files + 1
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            limit = f"the limit of {MAX_FILES} files and {MAX_BYTES >> 20} MiB"
            raise InputError(f"{path}: the response files together are past {limit}")
        if b"\0" in data:
            raise InputError(message(f"{path} is not text in UTF-8", "save it as UTF-8"))
        # Its words are paths, which have to reach the file system as the same bytes.
        text = os.fsdecode(data.removeprefix(codecs.BOM_UTF8))
        return _split(re.sub(r"\r\n?", "\n", text), path)


def with_response_files(arguments: Iterable[str]) -> Iterator[str]:
    """Also unwraps -Wl, which may hold an @FILE."""
    return _Opener().words(arguments)


def opened(arguments: Iterable[str]) -> list[str]:
    """A compiler's arguments, with only the @FILEs opened."""
    return [
        word
        for each in arguments
        for word in (with_response_files([each]) if each.startswith("@") else [each])
    ]


def _split(text: str, path: Path) -> Iterator[str]:
    for match in _WORD.finditer(text):
        if match[2]:
            line = text.count("\n", 0, match.start()) + 1
            hint = f"close it, or write \\{match[2]} for the character itself"
            raise InputError(message(f"{path}:{line}: the quote {match[2]} is never closed", hint))
        if word := _QUOTING.sub(_unquoted, match[1] or ""):
            yield word


def _unquoted(part: re.Match[str]) -> str:
    return _ESCAPE.sub(r"\1", part[0] if part[0][0] == "\\" else part[0][1:-1])
