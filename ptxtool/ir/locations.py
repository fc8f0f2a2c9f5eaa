"""Source positions, from a module's debug metadata."""

import re
from typing import NamedTuple

from ptxtool.ir.module import Global, Module
from ptxtool.ir.syntax import unquote


class Frame(NamedTuple):
    place: str  # file:line:column
    function: str


def field(node: str, name: str) -> str:
    match = re.search(rf"[( ]{name}: !?([^,)]+)", node)
    return match[1] if match else ""


def frames(module: Module, item: Global, position: int = 0) -> list[Frame]:
    """Where the line at `position` of a global's text is in the source, then where each function
    that was inlined there was called. Empty without line information."""
    end = item.text.find("\n", position)
    line = item.text[item.text.rfind("\n", 0, position) + 1 : end if end > 0 else None]
    attached = re.search(r"!dbg !(\d+)", line) or re.search(r"!dbg !(\d+)", item.header)
    if not attached:
        return []
    nodes = module.nodes()
    node = nodes[attached[1]]
    node = nodes.get(field(node, "var"), node)
    found = []
    while node:
        scope = nodes[field(node, "scope")] if "DILocation(" in node else node
        file = unquote(field(nodes.get(field(scope, "file"), ""), "filename"))
        while "DILexicalBlock" in scope:
            scope = nodes[field(scope, "scope")]
        numbers = [n for n in (field(node, "line"), field(node, "column")) if n not in ("", "0")]
        name = unquote(field(scope, "linkageName") or field(scope, "name"))
        found.append(Frame(":".join([file, *numbers]), name))
        node = nodes.get(field(node, "inlinedAt"), "")
    return found
