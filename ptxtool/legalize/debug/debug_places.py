"""Variables that a debugger finds through a pointer in a register, as a structure passed by value.

The back end says that such a variable is itself in a register, and cuda-gdb prints zeros. As under
nvcc, one that was passed by value gets a place in the frame, and any other has no address class.
"""

import re

from ptxtool.ir.function import Function
from ptxtool.ir.module import IrModule
from ptxtool.legalize.memory.tensor_maps import GRID_CONSTANT
from ptxtool.legalize.setting import Setting

_DECLARED = re.compile(r"(#dbg_declare\(ptr )(%[^,]+)(, !\d+, !DIExpression\()\)")


def repair(module: IrModule, setting: Setting) -> None:
    for function in module.functions() if setting.debug_info == "full" else ():
        if function.may_use("#dbg_declare"):
            _place_variables(module, function)


def _place_variables(module: IrModule, function: Function) -> None:
    declared = {each[2] for each in _DECLARED.finditer(function.text)}
    in_the_frame = {each.name: each.name for each in function.instructions("alloca")}
    out = function.writer("frame")
    for parameter in function.signature.parameters:
        if parameter.by_value and parameter.value in declared:
            size, natural = module.layout.extent(parameter.by_value)
            aligned = f"align {parameter.attributes.value('align') or natural}"
            copy = out.value(f"alloca {parameter.by_value}, {aligned}")
            sides = f"ptr {aligned} {copy}, ptr {aligned} {parameter.value}"
            out.add(f"call void @llvm.memcpy({sides}, i64 {size}, i1 false)")
            in_the_frame |= {parameter.value: copy, copy: copy}
            if not parameter.attributes.has(GRID_CONSTANT):  # which stays where it is
                function.replace(parameter.value, copy)

    def placed(record: re.Match[str]) -> str:
        start, pointer, rest = record.groups()
        if pointer in in_the_frame:
            return f"{start}{in_the_frame[pointer]}{rest})"
        return f"{start}{pointer}{rest}DW_OP_plus_uconst, 0)"

    function.text = _DECLARED.sub(placed, function.text)
    if out.lines:
        function.prepend(out)
