"""From a place in the PTX to a place in the user's source, through .loc and .file."""

import re
from urllib.parse import unquote

from ptxtool.formats.ptx.module import Function, PtxModule

_LOC = re.compile(r"\.loc\s+(\d+)\s+(\d+)\s+(\d+)(?:.*?inlined_at\s+(\d+)\s+(\d+)\s+(\d+))?")
_FILE = re.compile(r'\.file\s+(\d+)\s+"(.*?)"(?:\s+"(.*?)")?')


def function_at(module: PtxModule, site: int) -> Function:
    return next(each for each in module.functions.values() if site in (each.body or ()))


def instruction_at(module: PtxModule, site: int) -> str:
    return " ".join(module.text[site : module.text.find(";", site)].split())


def source_places(module: PtxModule, site: int) -> list[str]:
    """Where an instruction came from, then each place at which that code was inlined."""
    locs = _locs_before(module, site)
    if not locs:
        return [f"{module.name}: PTX line {module.line(site)}"]
    wanted = locs[-1][:3]
    chain = [wanted]
    for loc in reversed(locs):
        if loc[:3] == wanted:
            if not loc[3]:
                break
            wanted = loc[3:]
            chain.append(wanted)
    return _places(module, chain)


def place_before_inlining(module: PtxModule, site: int) -> str | None:
    """LLVM does not say where code of another file was inlined. This is the last place in the
    function's own file, which is mostly the same line."""
    locs = _locs_before(module, site)
    if not locs or locs[-1][3] or locs[-1][0] == locs[0][0]:
        return None
    return _places(module, [next(loc[:3] for loc in reversed(locs) if loc[0] == locs[0][0])])[0]


def _locs_before(module: PtxModule, site: int) -> list[tuple[str, ...]]:
    start = (function_at(module, site).body or range(0)).start
    return [loc for loc in _LOC.findall(module.text, start, site) if loc[1] != "0"]


def _places(module: PtxModule, locs: list[tuple[str, ...]]) -> list[str]:
    files = {
        number: unquote("/".join(filter(None, parts)))
        for number, *parts in _FILE.findall(module.text)
    }
    return [
        f"{files.get(file, '?')}:{line}" + ("" if column == "0" else f":{column}")
        for file, line, column in locs
    ]
