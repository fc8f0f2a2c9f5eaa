"""Forms that the optimiser prefers, and that hide something from the back end or from ptxas."""

import re
from functools import partial

from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import NAME

_PHI = re.compile(rf"\n  (%{NAME}) = phi ")
_OR = re.compile(rf" = or disjoint i\d+ (%{NAME}), \d")


def additions(module: IrModule) -> None:
    """An unrolled loop counts with `i | 1`, and ptxas folds only `i + 1` into a product."""
    for function in module.functions():
        counters = set(_PHI.findall(function.text))
        function.text = _OR.sub(partial(_as_addition, counters), function.text)


def _as_addition(counters: set[str], found: re.Match[str]) -> str:
    return found[0].replace("or disjoint", "add nuw nsw") if found[1] in counters else found[0]
