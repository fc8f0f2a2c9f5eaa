"""What a module's calls tell of its stack."""

import re

from ptxtool.formats.ptx.declarations import NAME
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.support.graphs import on_cycles

CALL = re.compile(rf"\bcall(?:\.uni)?\s*(?:\([^)]*\)\s*,\s*|\s)({NAME})|\balloca\.")


def has_bounded_stack(ptx: PtxModule) -> bool:
    """It has no recursion, no `alloca` and no call through a pointer."""
    callees = {
        name: CALL.findall(ptx.text, each.body.start, each.body.stop) if each.body else []
        for name, each in ptx.functions.items()
    }
    if any(callee not in callees for called in callees.values() for callee in called):
        return False
    return not on_cycles(callees, callees.__getitem__)
