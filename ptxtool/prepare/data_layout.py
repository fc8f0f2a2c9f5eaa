"""IR that was written for another data layout than today's."""

from collections.abc import Iterator

from ptxtool.ir import llvm
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import DATA_LAYOUT, IrModule
from ptxtool.ir.types import Type
from ptxtool.support.errors import InputError, message


def check(module: IrModule, own: str, name: str) -> None:
    """It is taken if the two agree about every type that it keeps in memory."""
    used, ours = sorted(set(_in_memory(module))), module.layout
    leaves = {leaf for each in used for leaf in ours.leaves(each) if leaf.element.bits}
    theirs = Layout(module.types, llvm.extents(own, leaves))
    for each in used:
        if any(
            theirs.fields(t) != ours.fields(t) or theirs.size(t) != ours.size(t)
            for t in ours.parts(each)
        ):
            raise InputError(
                message(
                    f"{name} has a data layout in which {each} differs from LLVM's for this target",
                    f'write it for "{DATA_LAYOUT}", or spell out the padding in a packed struct',
                )
            )


def _in_memory(module: IrModule) -> Iterator[Type]:
    yield from (variable.type for _, variable in module.variables())
    yield from map(Type, module.types)
    for function in module.functions():
        yield from (
            each.type for each in function.instructions("alloca", "getelementptr", "load", "store")
        )
        yield from (each.by_value for each in function.signature.parameters if each.by_value)
