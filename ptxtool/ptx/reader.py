"""Cut PTX into its top-level statements."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

IDENTIFIER = r"[A-Za-z_$][\w$]*"
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)\*/")
_LINE_DIRECTIVE = re.compile(r"\s*(\.(version|target|address_size|file)\b.*)")
_STRUCTURE = re.compile(rf"[{{}}]|{_STRING}")
_END_OF_HEAD = re.compile(rf"[{{;=]|{_STRING}")
_WORD = re.compile(rf"{_STRING}|(?<![\w$.%]){IDENTIFIER}")
_DECLARED = re.compile(
    rf"(?:\.(visible|extern|weak|common)\s+)?\.(\w+)\s*(?:\.attribute\s*\(.*?\)\s*)?"
    rf"(?:\([^)]*\)|\.\w+|\d+|\s+)*({IDENTIFIER})?"
)
_VARIABLE_KINDS = ("global", "const", "shared", "local", "tex", "texref", "surfref", "samplerref")


class Statement(NamedTuple):
    kind: str  # the directive: entry, func, global, section, file, ...
    name: str
    linkage: str  # visible, extern, weak, common, or empty
    head: str  # all before the body or the initialiser
    text: str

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
    return _STRING_OR_COMMENT.sub(r"\1", ptx)


def statements(ptx: str) -> Iterator[Statement]:
    """`ptx` has no comments."""
    start, size = 0, len(ptx.rstrip())
    while start < size:
        if directive := _LINE_DIRECTIVE.match(ptx, start):
            yield Statement(directive[2], "", "", directive[1], directive[1].strip())
            start = directive.end()
            continue
        head = next((m for m in _END_OF_HEAD.finditer(ptx, start) if m[0][0] != '"'), None)
        if not head:
            raise ValueError(f"unfinished statement: {ptx[start:].strip()[:60]}")
        end = _body_end(ptx, head.start()) if head[0] == "{" else ptx.index(";", head.start()) + 1
        head_text = ptx[start : head.start()].strip()
        declared = _DECLARED.match(head_text)
        linkage, kind, name = declared.groups("") if declared else ("", "", "")
        yield Statement(kind, name, linkage, head_text, ptx[start:end].strip())
        start = end


def _body_end(ptx: str, opening: int) -> int:
    depth = 0
    for token in _STRUCTURE.finditer(ptx, opening):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    raise ValueError("a function has no closing brace")


def identifiers(ptx: str) -> list[str]:
    return [word for word in _WORD.findall(ptx) if word[0] != '"']


def rename(ptx: str, names: Mapping[str, str]) -> str:
    """Rename identifiers all at once, and leave strings, registers and directives alone."""
    if not names:
        return ptx
    chosen = "|".join(map(re.escape, names))
    pattern = rf"{_STRING}|(?:{chosen})(?![\w$])"

    def replace(match: re.Match[str]) -> str:
        inside_a_word = re.match(r"[\w$.%]", ptx[match.start() - 1 : match.start()])
        return match[0] if inside_a_word else names.get(match[0], match[0])

    return re.sub(pattern, replace, ptx)
