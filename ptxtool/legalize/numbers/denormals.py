"""Modes for denormals that the back end gets wrong."""

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.legalize.setting import Setting

_DENORMALS = "denormal-fp-math-f32"


def keep_denormal_inputs(module: IrModule) -> None:
    """A GPU flushes inputs and results together. A mode allows flushing, and never demands it."""
    for group, words in module.attributes.items():
        for name in _DENORMALS, "denormal-fp-math":
            of_results, _, of_inputs = words.value(name).partition(",")
            if of_inputs and of_results == "preserve-sign" != of_inputs:
                module.attributes[group] = words = words.without(name).plus(f'"{name}"="ieee"')


def repair(module: IrModule, setting: Setting) -> None:
    for function in module.functions():
        has_bfloats = setting.arch.number >= 90 and function.may_use("bfloat")
        if has_bfloats and flushes_denormals(module, function):
            function.rewrite(_compare_as_floats, "fcmp")


def flushes_denormals(module: IrModule, function: Function) -> bool:
    attributes = module.attributes_of(function)
    mode = attributes.value(_DENORMALS) or attributes.value("denormal-fp-math")
    return mode.startswith("preserve-sign")


def _compare_as_floats(test: Instruction, out: Writer) -> str | None:
    """The comparison of two bfloats would ask to flush, which ptxas refuses."""
    if test.type.element != "bfloat":
        return None
    short, word, real = map(test.type.with_element, ("i16", "i32", "float"))
    widened = []
    for each in test.operands:
        bits = out.value(f"zext {short} {out.value(f'bitcast {each} to {short}')} to {word}")
        widened.append(
            out.value(
                f"bitcast {word} {out.value(f'shl {word} {bits}, {word.splat(16)}')} to {real}"
            )
        )
    return f"fcmp {' '.join(test.flags)} {real} {', '.join(widened)}"
