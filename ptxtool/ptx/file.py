"""Open a file of PTX that a user gave."""

import re
import string
from typing import NamedTuple
from urllib.parse import quote

from ptxtool.arch import Arch
from ptxtool.errors import InputError, message
from ptxtool.inputs.text import decode, pasting_hint
from ptxtool.ptx.reader import Statement, statements

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?\*/)?')
_HEADER_WITH_MORE = re.compile(
    r"(\.(?:version|target|address_size)\s++[\w.]++(?:\s*,\s*\w+)*+)[ \t]++(?=\.)"
)


class PtxFile(NamedTuple):
    text: str  # without comments
    statements: list[Statement]
    arch: Arch
    debug: str  # none, lines or full


def read_ptx(data: bytes, name: str) -> PtxFile:
    text = _HEADER_WITH_MORE.sub(r"\1\n", _without_comments(decode(data, name), name))
    if odd := re.search(r"```|[^\t\n\f -~]", text):
        raise InputError(message(f"{name}:{_line(odd)}: this is not PTX", pasting_hint(odd[0])))
    try:
        found = list(statements(text))
    except ValueError as error:
        raise InputError(f"{name} is not whole PTX: {error}") from None
    words = [word for s in found if s.kind == "target" for word in re.findall(r"\w+", s.text)]
    arch = next(filter(None, map(Arch.named, words)), None)
    if not arch:
        raise InputError(f"{name} is not PTX: it has no .version and .target")
    lines = "lines" if any(s.kind == "file" for s in found) else "none"
    return PtxFile(text, found, arch, "full" if "debug" in words else lines)


def _without_comments(text: str, name: str) -> str:
    """Lines keep their numbers, for messages."""

    def replacement(match: re.Match[str]) -> str:
        if match[0] == "/*":
            raise InputError(f"{name}:{_line(match)}: this comment is never closed")
        if match[0].startswith('"'):  # a path, and ptxas takes nothing but ASCII
            return quote(match[0], safe=string.punctuation + " ")
        return "\n" * match[0].count("\n") or " "

    return _STRING_OR_COMMENT.sub(replacement, text)


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
