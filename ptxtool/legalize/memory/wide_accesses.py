"""Accesses that are right as they are, and far slower than nvcc's.

clang copies a `float4` with memcpy. The back end does that in 64-bit halves, one after the other,
and through local memory if the value is kept for a while. A long copy or fill becomes a loop over
bytes. And it leaves a tensor core's operands at generic addresses, which rules out `ldmatrix`.
"""

from functools import partial

from ptxtool.ir.alignment import Alignments
from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import origins_of, spaces_of
from ptxtool.ir.syntax import spell
from ptxtool.ir.types import GLOBAL_SPACE, SHARED, Type
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting

_WIDEST, _WORD = 16, 4
_MOST_PIECES, _LOOPS_FROM = 32, 128  # the second is the back end's, in bytes
_AT_ONCE = 64  # bytes that wait in registers
_LOOP = """\
define internal void @{name}({to} %to, {source} %source, i64 %count) alwaysinline {{
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  {read}
  %target = getelementptr inbounds {piece}, {to} %to, i64 %index
  store {piece} %value, {to} %target, align {width}
  %next = add nuw nsw i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}}"""
_READ = """%at = getelementptr inbounds {piece}, {source} %source, i64 %index
  %value = load {piece}, {source} %at, align {width}"""
_REPEAT = "%value = bitcast {source} %source to {piece}"


def align_shared_memory(module: IrModule) -> None:
    """In `*(int4 *)&tile[i]`, clang goes by the array's alignment, and nvcc by the cast's."""
    shared = {item.name: item for item in module.data() if item.variable.space == SHARED}
    wanted = {name for name, item in shared.items() if not item.is_definition}  # as nvcc has it
    for function in module.functions() if shared.keys() - wanted else ():
        for copy in function.calls(module.intrinsics("llvm.memcpy")):
            low, high = sorted(copy.arguments[:2], key=_alignment)
            if _alignment(low) < _WIDEST <= _alignment(high):
                origins = (Operand(low.type, each) for each in origins_of(low, function))
                wanted |= {name for each in origins for name in each.mentions}
    for item in (shared[name] for name in wanted & shared.keys()):
        item.variable = item.variable.aligned(module.layout, _WIDEST)


def repair(module: IrModule, setting: Setting) -> None:
    if setting.speed_level:
        widen(module)


def widen(module: IrModule) -> None:
    copies = module.intrinsics("llvm.memcpy", "llvm.memset")
    of_matrices = [name for name in module.intrinsics("llvm.nvvm.wmma") if name.endswith(".p0")]
    for function in module.functions():
        function.rewrite_calls(partial(_widened, module, Alignments(module, function)), copies)
        function.rewrite_calls(partial(_in_its_space, module, function), of_matrices)


def _alignment(pointer: Operand) -> int:
    return int(pointer.attributes.value("align") or 1)


def _widened(module: IrModule, known: Alignments, copy: Call, out: Writer) -> str | None:
    to, source, size, is_volatile = copy.arguments
    if is_volatile.number or not size.number or size.number < 0:
        return None
    pointers = [each for each in (to, source) if each.type.is_pointer]
    aligned = {each: max(_alignment(each), known.of(each)) for each in pointers}
    width = min(_WIDEST, size.number & -size.number, *aligned.values())
    count = size.number // width
    if source.type.is_pointer and count <= _MOST_PIECES and size.number <= 2 * _LOOPS_FROM:
        _copy_in_pieces(to, source, size.number, width, aligned, out)
        return ""
    if size.number < _LOOPS_FROM or width == 1:
        return None
    if not source.type.is_pointer:
        if source.number is None:
            return None
        lanes = Type(f"<{width} x i8>")
        source = Operand(lanes, lanes.splat(source.number))
    fields = {"to": to.type, "source": source.type, "piece": _piece(width), "width": width}
    read = (_READ if source.type.is_pointer else _REPEAT).format(**fields)
    name = spell(f"ptxtool.fill {to.type} {source.type} {width}")
    module.add(_LOOP.format(name=name, read=read, **fields))
    return f"call void @{name}({to.plain}, {source.plain}, i64 {count})"


def _piece(width: int) -> str:
    return f"<{width // _WORD} x i32>" if width > _WORD else f"i{8 * width}"


def _copy_in_pieces(
    to: Operand, source: Operand, size: int, width: int, aligned: dict[Operand, int], out: Writer
) -> None:
    piece = _piece(width)

    def at(pointer: Operand, offset: int) -> str:
        address = out.value(f"getelementptr inbounds i8, {pointer.plain}, i64 {offset}")
        alignment = aligned[pointer] | offset
        return f"{pointer.type} {address}, align {alignment & -alignment}"

    for start in range(0, size, _AT_ONCE):
        offsets = range(start, min(start + _AT_ONCE, size), width)
        values = [out.value(f"load {piece}, {at(source, offset)}") for offset in offsets]
        for offset, value in zip(offsets, values, strict=True):
            out.add(f"store {piece} {value}, {at(to, offset)}")


def _in_its_space(module: IrModule, function: Function, access: Call, out: Writer) -> Call | None:
    pointer, *rest = access.arguments
    space, *others = spaces_of(pointer, function)
    if others or space not in (SHARED, GLOBAL_SPACE):
        return None
    own = Type.pointer(space)
    arguments = (Operand(own, out.value(f"addrspacecast {pointer.plain} to {own}")), *rest)
    name = f"{access.function.removesuffix('0')}{space}"
    module.declare(access.result, name, [each.type for each in arguments])
    return access._replace(callee=f"@{name}", arguments=arguments)
