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
    start = (function_at(module, site).body or range(0)).start
    locs = [loc for loc in _LOC.findall(module.text, start, site) if loc[1] != "0"]
    if not locs:
        return [f"{module.name}: PTX line {module.line(site)}"]
    files = {
        number: unquote("/".join(filter(None, parts)))
        for number, *parts in _FILE.findall(module.text)
    }
    wanted = locs[-1][:3]
    chain = [wanted]
    for loc in reversed(locs):
        if loc[:3] == wanted:
            if not loc[3]:
                break
            wanted = loc[3:]
            chain.append(wanted)
    return [
        f"{files.get(file, '?')}:{line}" + ("" if column == "0" else f":{column}")
        for file, line, column in chain
    ]
