"""The directives that a source starts with. To parse what they include is most of its compile."""

import re
from pathlib import Path
from typing import NamedTuple

_COMMENT = rb"//(?:\\\r?\n|.)*+|/\*(?s:.*?)\*/"
_QUOTED = rb"""\"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_DIRECTIVE = re.compile(
    rb"(?:\s|%s|\A\xef\xbb\xbf)*+(#[ \t]*(\w+)[ \t]*((?:<[^>\n]*>)?" % _COMMENT
    + rb"(?:\\\r?\n|%s|%s|[^\n'\"/]|/(?!\*))*+)\n)" % (_COMMENT, _QUOTED)
)
_NESTING = {b"if": 1, b"ifdef": 1, b"ifndef": 1, b"endif": -1}
_OTHERS = b"include", b"define", b"undef", b"else", b"elif", b"error"
_OF_ITS_PLACE = re.compile(rb"__(?:FILE|FILE_NAME|LINE)__")
_RAW_STRING = b'R"'


class Part(NamedTuple):
    """Directives, without what stands between them, so that many sources have the same."""

    text: bytes = b""
    lines: tuple[int, ...] = ()  # the source's, for each line of the text
    end: int = 0  # in the source's bytes
    looks_beside: bool = False  # for a header, in the source's own folder


def of(source: Path) -> list[Part]:
    """Up to its last #include. Libraries are in a first part, as the user's own headers change."""
    text, depth, part = source.read_bytes(), 0, Part()
    includes, libraries, whole = set[bytes](), Part(), Part()
    while (found := _DIRECTIVE.match(text, part.end)) and _stands_alone(*found.groups()):
        directive, name, operand = found.groups()
        if (depth := depth + _NESTING.get(name, 0)) < 0:
            break
        first = text.count(b"\n", 0, found.start(1)) + 1
        lines = *part.lines, *range(first, first + directive.count(b"\n"))
        beside = part.looks_beside or (name != b"define" and b'"' in operand)
        part = Part(part.text + directive, lines, found.end(), beside)
        includes |= {operand[:1]} if name == b"include" else set()
        if includes and not depth:
            whole, libraries = part, part if b"<" in includes else libraries
            includes = set()
    rest = whole._replace(
        text=whole.text[len(libraries.text) :], lines=whole.lines[len(libraries.lines) :]
    )
    return [each for each in (libraries, rest) if each.text]


def _stands_alone(directive: bytes, name: bytes, operand: bytes) -> bool:
    """Whether it would mean the same in another file of that folder."""
    if name not in (*_NESTING, *_OTHERS) or _RAW_STRING in operand:
        return False
    if name == b"include" and not operand.startswith((b"<", b'"')):
        return False
    return name == b"define" or not _OF_ITS_PLACE.search(directive)
