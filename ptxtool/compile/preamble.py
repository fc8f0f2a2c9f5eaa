"""The heavy libraries that a source starts by including. Parsing them is most of its compile."""

import re
from pathlib import Path

_HEAVY = rb"(?:cub|thrust|cute|cutlass|cooperative_groups)[/.][\w/.]+|cuda/[\w/]+"
# Only headers that are sure to be guarded, since the source includes them again.
_LIGHT = rb"[a-z_]+|(?:cuda\w*|mma|math|std\w+|string|assert|float|limits|time)\.h"
_INCLUDE = re.compile(
    rb"(?:\xef\xbb\xbf|\s|//(?:\\\r?\n|.)*+|/\*(?s:.*?)\*/)*+"
    rb"#[ \t]*include[ \t]*<(?:(%s)|(%s))>" % (_HEAVY, _LIGHT)
)


def of(source: Path) -> str:
    """Its first lines, up to the last such library among them."""
    text, lines, kept, at = source.read_bytes(), [], 0, 0
    while found := _INCLUDE.match(text, at):
        lines.append(f"#include <{(found[1] or found[2]).decode()}>\n")
        kept, at = len(lines) if found[1] else kept, found.end()
    return "".join(lines[:kept])
