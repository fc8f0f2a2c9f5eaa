"""Source positions, from a module's debug metadata."""

import os
import re
from typing import NamedTuple

from ptxtool.ir.globals import Global
from ptxtool.ir.module import IrModule


class Frame(NamedTuple):
    place: str  # file:line:column
    function: str


def frames(module: IrModule, item: Global, position: int = 0) -> list[Frame]:
    """Where the line at `position` of a global's text is in the source, then where each function
    that was inlined there was called. Empty without line information."""
    end = item.text.find("\n", position)
    line = item.text[item.text.rfind("\n", 0, position) + 1 : end if end > 0 else None]
    attached, nodes = re.search(r"!dbg (!\d+)", line), module.metadata
    node = nodes[attached[1] if attached else item.debug_node]
    node = nodes[node.get("var")] if node.get("var") else node
    found = []
    while node.kind:
        scope = nodes[node.get("scope")] if node.kind == "DILocation" else node
        source = nodes[scope.get("file")]
        while scope.kind.startswith("DILexicalBlock"):
            scope = nodes[scope.get("scope")]
        # clang takes from a path what it shares with the working folder.
        file, folder = source.string("filename"), source.string("directory")
        if folder != nodes[nodes[scope.get("unit")].get("file")].string("directory"):
            file = os.path.join(folder, file)
        numbers = [n for n in (node.get("line"), node.get("column")) if n not in ("", "0")]
        name = scope.string("linkageName") or scope.string("name")
        found.append(Frame(":".join([file, *numbers]), name))
        node = nodes[node.get("inlinedAt")]
    return found
