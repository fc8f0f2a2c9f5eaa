"""What a precompiled header forgets: that its host code uses a device variable.

Only for such a use does clang let the host reach a variable that is static or inline.
"""

import re
from pathlib import Path

from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import unquote
from ptxtool.support.demangle import demangle


def are_possible(host: IrModule, source: Path) -> bool:
    """Whether the host's code has such a variable that the source's own text does not declare."""
    for item in (each for each in host.data() if " undef" in each.text):
        _, _, own, value, _ = item.variable
        is_empty = item.variable.keyword == "constant" and host.layout.size(own) <= 1
        if value != "undef" or item.linkage == "external" or is_empty:
            continue
        name = re.escape(demangle(unquote(item.name)).rpartition("::")[2]).encode(errors="replace")
        declared = rb"__(?:device|constant|managed|shared)__\b[^;(){}=]*\b%s\s*[\[;=,{]" % name
        if not (item.name.startswith("__const.") or re.search(declared, source.read_bytes())):
            return True
    return False
