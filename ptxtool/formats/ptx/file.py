"""Open a file of PTX that a user gave."""

import re
import string
from typing import NamedTuple
from urllib.parse import quote

from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.formats.ptx.statements import Statement, statements, without_comments
from ptxtool.formats.text import decode, pasting_hint
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import Arch


class PtxFile(NamedTuple):
    text: str  # without comments
    statements: list[Statement]
    arch: Arch
    debug: str  # none, lines or full


def read_ptx(data: bytes, name: str) -> PtxFile:
    try:
        text = re.sub(r'".*"', _as_ascii, without_comments(decode(data, name)))
        if odd := re.search(r"```|[^\t\n\f -~]", text):
            problem = Unreadable(message("this is not PTX", pasting_hint(odd[0])))
            raise problem.on_line_of(text, odd.start())
        found = list(statements(text))
    except Unreadable as error:
        raise InputError(f"{name}:{error.line}: {error}") from None
    words = [word for s in found if s.kind == "target" for word in re.findall(r"\w+", s.text)]
    arch = next(filter(None, map(Arch.named, words)), None)
    if not arch:
        raise InputError(f"{name} is not PTX: it has no .version and .target")
    lines = "lines" if any(s.kind == "file" for s in found) else "none"
    return PtxFile(text, found, arch, "full" if "debug" in words else lines)


def _as_ascii(path: re.Match[str]) -> str:
    """ptxas takes nothing else."""
    return quote(path[0], safe=string.punctuation + " \t")
