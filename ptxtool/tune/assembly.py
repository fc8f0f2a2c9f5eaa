"""clang assumes that any inline assembly may involve other threads, which keeps the loop around it
from being unrolled. All of <cuda_fp16.h> is such assembly, and most of it is arithmetic."""

import re
from functools import cache, partial

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import unquote
from ptxtool.ir.values import Attributes

_OF_ONE_THREAD = """
    abs add and bfe bfi bfind bmsk brev clz cnot copysign cos cvt cvta div dp2a dp4a ex2 fma ld ldu
    lg2 lop3 mad mad24 max min mov mul mul24 neg not or popc prefetch prmt rcp rem rsqrt sad selp
    set setp shf shl shr sin slct sqrt st sub szext tanh testp vabsdiff vabsdiff2 vabsdiff4 vadd
    vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr
    vsub vsub2 vsub4 xor
"""
_LANE = "llvm.nvvm.read.ptx.sreg.laneid"
_READS_THE_LANE = re.compile(r"\s*mov\.[usb]32\s+\$0\s*,\s*%+laneid\s*;\s*")
_OPCODE = re.compile(r"(?:^|;)(?:[\s{}]|\$[()])*(?:@\S+\s+)?([^\s.;{}$]*)")
# A carry lives on after the statement, and threads may wait for each other through memory.
_TIES = re.compile(r"\.(?:cc|volatile|relaxed|acquire|release|mmio)\b|//|/\*")


def free_of_convergence(module: IrModule) -> None:
    for function in module.functions():
        function.rewrite_calls(partial(_freed, module), ["asm"])


def _freed(module: IrModule, call: Call, _: Writer) -> Call | str | None:
    assert call.assembly
    if call.result == "i32" and _READS_THE_LANE.fullmatch(unquote(call.assembly[0])):
        module.declare("i32", _LANE, [])
        return f"call i32 @{_LANE}()"  # whose range the optimiser knows
    if not _is_of_one_thread(call.assembly[0]):
        return None
    return call._replace(suffix=Attributes(module.attributes_of(call).without("convergent")))


@cache
def _is_of_one_thread(quoted: str) -> bool:
    text = unquote(quoted)
    opcodes = set(_OPCODE.findall(text)) - {""}
    return bool(opcodes) and opcodes <= set(_OF_ONE_THREAD.split()) and not _TIES.search(text)
