"""Where a kernel reads variables that the compiler could not keep in registers.

PTX has no spills, so each of its loads from local memory is of an array or a structure.
"""

import re

from ptxtool.formats.ptx.calls import CALL
from ptxtool.formats.ptx.lines import place_before_inlining, source_places
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.support.graphs import reach

_READ = re.compile(r"\.loc\b|\bld(?:\.volatile)?\.local\b")
_MOST_PLACES = 8  # each takes a pass over its function


def stack_reads(module: PtxModule, kernel: str) -> list[str]:
    """The first source lines that do, in the kernel and in what it calls."""

    def callees(name: str) -> list[str]:
        body = module.functions[name].body or range(0)
        called = CALL.findall(module.text, body.start, body.stop)
        return [each for each in called if each in module.functions]

    sites: dict[str, int] = {}
    for name in reach([kernel], callees):
        body, loc = module.functions[name].body or range(0), name
        for found in _READ.finditer(module.text, body.start, body.stop):
            if found[0] == ".loc":
                loc = " ".join(module.text[found.end() : found.end() + 40].split()[:2])
            else:
                sites.setdefault(loc, found.start())
    places = (
        place_before_inlining(module, site) or source_places(module, site)[-1]
        for site in list(sites.values())[:_MOST_PLACES]
    )
    return list(dict.fromkeys(re.sub(r"(:\d+):\d+$", r"\1", each) for each in places))
