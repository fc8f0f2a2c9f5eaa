"""A call's result that is still needed after the same function has run again.

ptxas has a function leave its result in registers of its own choosing. When it is short of
registers, it drops the caller's copy and later reads those again, and so gets the second call's
result. So each word of such a result becomes a choice between itself and the clock, on a condition
that never holds. ptxas cannot work that out a second time.
"""

import re
from collections import Counter
from functools import partial

from ptxtool.formats.ptx.calls import CALL
from ptxtool.legalize.emitted import REGISTER, bits_of, bodies, in_each_function
from ptxtool.legalize.setting import Setting

_WITH_RESULT = re.compile(
    r"(?P<call>\t\.param (?:\.align (?P<align>\d+) )?\.b\d+ \tretval0(?:\[(?P<size>\d+)\])?;\n"
    r"(?:(?!\tcall).*\n)*+\tcall\.uni \(retval0\), (?P<callee>[\w$]+),.*\n)"
    r"(?P<loads>(?:(?!\t\} // callseq).*\n)*+)"
)
_LOAD = re.compile(
    r"ld\.param(?:\.v\d)?\.(?P<sign>[bus])(?P<bits>\d+) \t(?P<to>.*), \[retval0(?P<at>\+\d+)?\];"
)
_NEVER = (
    "\t.reg .pred %never; .reg .b32 %time, %word; mov.u32 %time, %dynamic_smem_size;"
    " setp.eq.s32 %never, %time, -1; @%never mov.u32 %time, %clock;\n"
)
_TAKE_THE_TIME = {
    16: "@%never cvt.u16.u32 {}, %time;",
    32: "@%never mov.b32 {}, %time;",
    64: "@%never mov.b64 {}, {{%time, %time}};",
}


def repair_ptx(ptx: str, setting: Setting) -> str:
    if not setting.speed_level or "(retval0)" not in ptx:
        return ptx
    leaves = {name for name, body in bodies(ptx).items() if not CALL.search(body)}

    def repaired(function: str) -> str:
        callees = Counter(CALL.findall(function))
        may_call_others = callees.keys() - leaves

        def kept(call: re.Match[str]) -> str:
            runs_again = callees[call["callee"]] > 1 or may_call_others - {call["callee"]}
            return _with_choices(call) if runs_again and _LOAD.search(call["loads"]) else call[0]

        return _WITH_RESULT.sub(kept, function)

    return in_each_function(ptx, repaired)


def _with_choices(call: re.Match[str]) -> str:
    whole_words = int(call["size"] or 8) // 4 if int(call["align"] or 4) >= 4 else 0
    words: dict[int, None] = {}
    loads = _LOAD.sub(partial(_chosen, whole_words, words), call["loads"])
    first = (
        f"\t.reg .b32 %word{n}; ld.param.b32 %word{n}, [retval0+{4 * n}];"
        f" {_TAKE_THE_TIME[32].format(f'%word{n}')}\n"
        for n in words
    )
    return "".join([call["call"], _NEVER, *first, loads])


def _chosen(whole_words: int, words: dict[int, None], load: re.Match[str]) -> str:
    """Bytes are cut out of a word after the choice, or ptxas would repeat the cutting."""
    registers, bits, start = (
        re.findall(REGISTER, load["to"]),
        int(load["bits"]),
        int(load["at"] or 0),
    )
    if bits >= 32 or 8 * start + bits * len(registers) > 32 * whole_words:
        return " ".join([load[0], *(_TAKE_THE_TIME[bits_of(r)].format(r) for r in registers)])
    sign, lines = load["sign"].replace("b", "u"), []
    for index, register in enumerate(registers):
        word, shift = divmod(8 * start + bits * index, 32)
        words[word] = None
        lines.append(f"shr.u32 %word, %word{word}, {shift};")
        lines.append(f"cvt.{sign}{bits_of(register)}.{sign}{bits} {register}, %word;")
    return " ".join(lines)
