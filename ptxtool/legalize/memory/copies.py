"""Copies of memory that the back end gets wrong as it turns them into loops."""

from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting

_LOOPS_FROM = 128  # bytes
_MOST_IN_REGISTERS = 512
_MAY_BE_LARGE = [f"load {start}" for start in ("volatile", "<", "[", "{", "%")]

_MOVE = """\
define internal void @{name}(ptr %to, ptr %from, i64 %bytes) alwaysinline {{
entry:
  %count = udiv i64 %bytes, {step}
  %forwards = icmp ult ptr %to, %from
  %none = icmp eq i64 %count, 0
  br i1 %none, label %done, label %loop
loop:
  %moved = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %moved, 1
  %backwards = sub i64 %count, %next
  %index = select i1 %forwards, i64 %moved, i64 %backwards
  %source = getelementptr i{bits}, ptr %from, i64 %index
  %target = getelementptr i{bits}, ptr %to, i64 %index
  %value = load {volatile}i{bits}, ptr %source, align {step}
  store {volatile}i{bits} %value, ptr %target, align {step}
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}}"""


def repair(module: IrModule, _: Setting) -> None:
    moves = module.intrinsics("llvm.memmove")
    for function in module.functions():
        function.rewrite_calls(partial(_move, module), moves)
        _keep_loads_apart(module, function)


def _move(module: IrModule, move: Call, out: Writer) -> str | None:
    """Between two address spaces it would vanish, and the back end may yet find out spaces."""
    to, source, size, is_volatile = move.arguments
    if size.number is not None and size.number < _LOOPS_FROM:
        return None
    alignments = (int(each.attributes.value("align") or 1) for each in (to, source))
    step = min(8, *alignments, size.number & -size.number if size.number else 1)
    volatile = "volatile " * bool(is_volatile.number)
    name = f"ptxtool.move.{step}{volatile.strip()}"
    module.add(_MOVE.format(name=name, step=step, bits=8 * step, volatile=volatile))
    pointers = (
        out.value(f"addrspacecast {each.plain} to ptr") if each.type.space else each.value
        for each in (to, source)
    )
    listed = ", ".join(f"ptr {each}" for each in pointers)
    count = size.value if size.type == "i64" else out.value(f"zext {size.plain} to i64")
    return f"call void @{name}({listed}, i64 {count})"


def _keep_loads_apart(module: IrModule, function: Function) -> None:
    """A large load that is only stored would become a copy at the store, which takes no heed of
    overlap, or of what was written in between."""
    slots = function.writer("slot")

    def apart(load: Instruction, out: Writer) -> str | None:
        size = module.layout.size(load.type)
        users = function.users(load.name) if size >= _LOOPS_FROM else []
        if len(users) != 1 or users[0].opcode != "store":
            return None
        if size <= _MOST_IN_REGISTERS:
            out.add(load._replace(name=(value := out.name())))
            return f"freeze {Operand(load.type, value)}"
        slot, pointer = slots.value(f"alloca {load.type}"), load.operands[1]
        source = f"{pointer.type} align {load.alignment} {pointer.value}"
        volatile = str("volatile" in load.flags).lower()
        out.add(f"call void @llvm.memcpy(ptr {slot}, {source}, i64 {size}, i1 {volatile})")
        return f"load {load.type}, ptr {slot}"

    function.rewrite(apart, *(["load"] if function.may_use_odd_integers() else _MAY_BE_LARGE))
    if slots.lines:
        function.prepend(slots)
