"""The heavy libraries that a source starts by including. Parsing them is most of its compile."""

import re
from pathlib import Path
from typing import NamedTuple

_OF_CUDA = re.compile(rb"(?:cub|thrust|cute|cutlass|cooperative_groups)[/.].+|cuda/.+")
_STANDARD = re.compile(rb"iostream|fstream|sstream|regex|map|vector|string")
_GAP = rb"(?:[ \t]|//(?:\\\r?\n|.)*+|/\*(?s:.*?)\*/"
_INCLUDE = re.compile(
    rb"%s|\s|\A\xef\xbb\xbf)*+#[ \t]*include[ \t]*<([\w/.+-]+)>%s)*+\r?\n" % (_GAP, _GAP)
)


class Preamble(NamedTuple):
    includes: str = ""
    size: int = 0  # of the start of the source that they stand for


def of(source: Path, *, is_cuda: bool) -> Preamble:
    """Up to the last of CUDA's libraries, or the first of C++'s, so that sources share it."""
    text, seen, kept = source.read_bytes(), Preamble(), Preamble()
    while found := _INCLUDE.match(text, seen.size):
        seen = Preamble(f"{seen.includes}#include <{found[1].decode()}>\n", found.end())
        if not is_cuda and _STANDARD.fullmatch(found[1]):
            return seen
        kept = seen if is_cuda and _OF_CUDA.fullmatch(found[1]) else kept
    return kept
