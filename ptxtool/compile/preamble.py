"""The heavy libraries that a source starts by including. Parsing them is most of its compile."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

_HEAVY = rb"(?:cub|thrust|cute|cutlass|cooperative_groups)[/.][\w/.]+|cuda/[\w/]+"
# Only headers that are sure to be guarded, since the source includes them again.
_LIGHT = rb"[a-z_]+|(?:cuda\w*|mma|math|std\w+|string|assert|float|limits|time)\.h"
_INCLUDE = re.compile(
    rb"(?:\xef\xbb\xbf|\s|//(?:\\\r?\n|.)*+|/\*(?s:.*?)\*/)*+"
    rb"#[ \t]*include[ \t]*<(?:(%s)|(%s))>" % (_HEAVY, _LIGHT)
)
# Heaviest first. Each includes much of those after it.
_STANDARD = ("iostream", "fstream", "sstream", "regex", "map", "vector", "string")


def of(source: Path) -> str:
    """Its first lines, up to the last such library among them."""
    found = list(_includes(source))
    kept = max((number for number, (heavy, _) in enumerate(found, 1) if heavy), default=0)
    return "".join(f"#include <{heavy or light}>\n" for heavy, light in found[:kept])


def heaviest_standard_header(source: Path) -> list[str]:
    """Their order does not matter, and with just one, many sources share the result."""
    leading = [light for _, light in takewhile(lambda pair: not pair[0], _includes(source))]
    return [f"#include <{name}>\n" for name in _STANDARD if name in leading][:1]


def _includes(source: Path) -> Iterator[tuple[str, str]]:
    text, at = source.read_bytes(), 0
    while found := _INCLUDE.match(text, at):
        heavy, light = found.groups(b"")
        yield heavy.decode(), light.decode()
        at = found.end()
