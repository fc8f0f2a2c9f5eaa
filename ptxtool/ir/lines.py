"""A definition's source lines, apart from the rest of it, so that moved code stays the same."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxtool.ir.globals import Global
from ptxtool.ir.metadata import REFERENCE, Metadata

_LOCATION = re.compile(
    r"((?:distinct )?!DILocation\(line: )(\d+)(.*?scope: (!\d+)(?:, inlinedAt: (!\d+))?.*)"
)
# The second is in names: `each<(lambda at a.cu:3:5)>`.
_DECLARED_AT = re.compile(r', (?:line|scopeLine): \d+|\\20at\\20[^"]*?:\d+:\d+(?=\\29)')
_FILE = re.compile(r"file: (!\d+)")


class Lines(NamedTuple):
    numbers: list[int]  # one for each line of a file that it has code from, in the order of use
    nodes: dict[str, tuple[str, int, str]]  # the text around each line, and its place in `numbers`

    def with_numbers(self, numbers: Sequence[int]) -> dict[str, str]:
        """The text of each node."""
        return {node: f"{a}{numbers[index]}{b}" for node, (a, index, b) in self.nodes.items()}


def lines_of(item: Global, metadata: Metadata) -> Lines:
    texts, files = metadata.texts, dict[str, str]()
    places: dict[tuple[str, str], int] = {}
    nodes = {}

    def place(scope: str, line: str) -> int:
        if scope not in files:
            files[scope] = "".join(_FILE.findall(texts[scope]))
        return places.setdefault((files[scope], line), len(places))

    # The back end starts a function at the line of its opening brace.
    if (own := item.debug_node) and (start := metadata[own].get("scopeLine")):
        nodes[own] = (f"{without_lines(texts[own])[:-1]}, scopeLine: ", place(own, start), ")")
    waiting = list(dict.fromkeys(REFERENCE.findall(item.text) if metadata.named else ()))
    seen = set(waiting)
    for node in waiting:
        text, more = texts[node], []
        if location := _LOCATION.fullmatch(text):
            before, line, after, scope, inlined_at = location.groups()
            more = [inlined_at] if inlined_at else []
            if line != "0":
                nodes[node] = (before, place(scope, line), after)
        elif text.startswith("distinct !{"):  # a loop
            more = REFERENCE.findall(text)
        for each in more:
            if each not in seen:
                seen.add(each)
                waiting.append(each)
    return Lines([int(line) for _, line in places], nodes)


def without_lines(node: str) -> str:
    """Where a scope was declared, which no line table says."""
    return _DECLARED_AT.sub("", node)
