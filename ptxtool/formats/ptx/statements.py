"""Cut PTX into its top-level statements. All else that reads PTX starts from these."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ptxtool.formats.ptx.literals import Unreadable

IDENTIFIER = r"[A-Za-z_$][\w$]*"
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?\*/)?')
_SPACE = re.compile(r"\s*")
_WITHOUT_SEMICOLON = re.compile(
    r"\.(version|target|address_size)\s++[\w.]++(?:\s*,\s*\w+)*+|(?:\.|@@)(file|DWARF)\b.*"
)
_STRUCTURE = re.compile(rf"[{{}}]|{_STRING}")
_HEAD = re.compile(rf'(?:[^{{;="\s]++|\s++(?:\.pragma[^;]*;)?|{_STRING})*+')
_WORD = re.compile(rf"{_STRING}|(?<![\w$.%]){IDENTIFIER}")
_DECLARED = re.compile(
    rf"(?:\.(visible|extern|weak|common)\s+)?\.(\w+)\s*(?:\.attribute\s*\(.*?\)\s*)?"
    rf"(?:\([^)]*\)|\.\w+|\d+|\s+)*({IDENTIFIER})?"
)
_BARE_OPCODES = ("bra", "brkpt", "call", "exit", "pmevent", "ret", "trap")  # need no modifier
_STATEMENT_START = re.compile(r"(?:[;{}:]|@!?%?[\w$]+|\.loc\b.*\n)\s*\Z")
_VARIABLE_KINDS = ("global", "const", "shared", "local", "tex", "texref", "surfref", "samplerref")


class Statement(NamedTuple):
    kind: str  # the directive: entry, func, global, section, file, ...
    name: str
    linkage: str  # visible, extern, weak, common, or empty
    head: str  # all before the body or the initialiser
    text: str
    start: int = 0  # its offset in the module

    @property
    def is_function(self) -> bool:
        return self.kind in ("entry", "func")

    @property
    def is_variable(self) -> bool:
        return self.kind in _VARIABLE_KINDS

    @property
    def is_definition(self) -> bool:
        if self.is_function:
            return self.text.endswith("}")
        return self.is_variable and self.linkage != "extern"


def without_comments(ptx: str) -> str:
    """Lines keep their numbers, for messages."""

    def replacement(match: re.Match[str]) -> str:
        text = match[0]
        if text == "/*":
            raise Unreadable("this comment is never closed").on_line_of(ptx, match.start())
        return text if text[0] == '"' else "\n" * text.count("\n") or " " * (text[1] == "*")

    return _STRING_OR_COMMENT.sub(replacement, ptx)


def statements(ptx: str) -> Iterator[Statement]:
    """`ptx` has no comments."""
    end = 0
    while (start := _end_of(_SPACE, ptx, end)) < len(ptx):
        if directive := _WITHOUT_SEMICOLON.match(ptx, start):
            text, end = directive[0].rstrip(), directive.end()
            yield Statement(directive[1] or directive[2], "", "", text, text, start)
            continue
        head = ptx[start : _end_of(_HEAD, ptx, start)]
        has_body = ptx.startswith("{", start + len(head))
        end = (_body_end if has_body else _after_semicolon)(ptx, start + len(head))
        if not end:
            what = "function" if has_body else "statement"
            problem = Unreadable(f"the file ends inside this {what}, so it is not whole PTX")
            raise problem.on_line_of(ptx, start)
        declared = _DECLARED.match(head)
        linkage, kind, name = declared.groups("") if declared else ("", "", "")
        yield Statement(kind, name, linkage, head.rstrip(), ptx[start:end], start)


def _end_of(pattern: re.Pattern[str], ptx: str, start: int) -> int:
    match = pattern.match(ptx, start)
    assert match  # it may be empty
    return match.end()


def _after_semicolon(ptx: str, start: int) -> int:
    return ptx.find(";", start) + 1


def _body_end(ptx: str, opening: int) -> int:
    depth = 0
    for token in _STRUCTURE.finditer(ptx, opening):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    return 0


def identifiers(ptx: str) -> list[str]:
    return [word for word in _WORD.findall(ptx) if word[0] != '"']


def renamer(names: Mapping[str, str]) -> Callable[[str], str]:
    """Renames symbols all at once. One may be spelt like an instruction, which stays."""
    chosen = "|".join(map(re.escape, names))
    pattern = re.compile(rf"{_STRING}|\.target\b[\w, \t]*|(?:{chosen})(?![\w$])")

    def replace(match: re.Match[str]) -> str:
        is_renamed = match[0] in names and _is_symbol(match.string, *match.span())
        return names[match[0]] if is_renamed else match[0]

    return lambda ptx: pattern.sub(replace, ptx) if any(n in ptx for n in names) else ptx


def _is_symbol(ptx: str, start: int, end: int) -> bool:
    before = ptx[max(0, start - 300) : start]
    if re.search(r"(?:[\w$.%]|::)\Z", before[-2:]) or re.match(r"\.[a-z]", ptx[end : end + 2]):
        return False
    following = ptx[end : end + 100].lstrip()[:1]
    if ptx[start:end] == "generic" and following == "(":
        return not before.rstrip().endswith(("=", "{", ",", "("))
    return (
        ptx[start:end] not in _BARE_OPCODES
        or following in ",}+:"
        or not _STATEMENT_START.search(before)
    )
