"""A store of the low bytes of a register that a floating-point instruction wrote.

ptxas converts the number to an integer, where PTX says that it cuts off bits: for `st` before CUDA
13.5, and so in the drivers of that time, and for `sust` in every version. A copy of the register is
stored rightly, and costs no instruction.
"""

import re

from ptxtool.legalize.emitted import REGISTER, bits_of, copy_of, in_each_function
from ptxtool.legalize.setting import Setting

_START = r"(?<![\w.%$])"
_STORE = re.compile(
    rf"(?:@!?%?\w+\s+)?{_START}(?:su)?st(?:\.[\w:]+)*?\.[bus](?P<bits>8|16|32)(?:\.\w+)?"
    rf"\s+\[[^\]]*\]\s*,\s*(?P<values>\{{[^}}]*\}}|{REGISTER})[^;]*;"
)
_FLOAT_RESULTS = re.compile(r"\.b?f(?:16|32|64)\b[.\w:]*\s+(\{[^}]*\}|%\w+)")


def repair_ptx(ptx: str, _: Setting) -> str:
    return in_each_function(ptx, _repaired)


def _repaired(function: str) -> str:
    floats = set(re.findall(REGISTER, " ".join(_FLOAT_RESULTS.findall(function))))

    def through_copies(store: re.Match[str]) -> str:
        stored = dict.fromkeys(re.findall(REGISTER, store["values"]))
        cut = [each for each in stored if each in floats and bits_of(each) > int(store["bits"])]
        if not cut:
            return store[0]
        copies = (copy_of(each, "_bits") for each in cut)
        renamed = re.sub(REGISTER, lambda r: r[0] + "_bits" * (r[0] in cut), store[0])
        return f"{{ {' '.join(copies)} {renamed} }}"

    return _STORE.sub(through_copies, function) if floats else function
