"""Functions that may be called through a pointer of another type, as in `(free_fn)fclose`.

ptxas gives an indirect call the stack and registers of only those functions whose prototype is the
call's. So each of the others gets a function of the call's prototype that calls it. Nothing runs
these; it is enough that their addresses are taken.
"""

from collections.abc import Collection, Iterator

from ptxtool.legalize.calls.prototypes import may_be_called_as
from ptxtool.link.resolve.program import Definition, addressed_by
from ptxtool.prepare.summary import FUNCTION
from ptxtool.support.graphs import reach
lazy from ptxtool.ir.function import Function

TABLE = "__ptxtool_callable"


def miscalled(live: Collection[Definition]) -> Iterator[tuple[str, Definition]]:
    """A call, as a declaration, with a function that it may reach."""
    calls = {shape: text for each in live for shape, text in each.symbol.indirect_calls.items()}
    takers = (each for each in live if calls and not each.symbol.name.startswith("_ZT"))  # vtables
    for function in addressed_by(takers):
        if function.symbol.kind == FUNCTION and function.symbol.shape and function.unit:
            own = function.symbol.shape
            shapes = [each for each in calls if each != own and may_be_called_as(each, own)]
            if shapes and own in calls:  # it is counted, and must not seem to be recursive
                made = {
                    s
                    for each in reach([function], Definition.targets)
                    for s in each.symbol.indirect_calls
                }
                shapes = [each for each in shapes if each not in made]
            yield from ((calls[each], function) for each in shapes)


def as_ir(pairs: list[tuple[str, Definition]], names: list[str]) -> list[str]:
    """`names` are those by which the linker's tables know the functions."""
    lines = []
    for number, ((declaration, callee), name) in enumerate(zip(pairs, names, strict=True)):
        own = Function(declaration).signature._replace(name=f"ptxtool.callable.{number}")
        call = Function(callee.symbol.declaration).signature._replace(name=name).call_with_zeros()
        result = "void" if own.result == "void" else f"{own.result} zeroinitializer"
        lines.append(f"define internal {own} noinline optnone {{\n{call}\n  ret {result}\n}}")
    listed = ", ".join(f"ptr @ptxtool.callable.{number}" for number in range(len(pairs)))
    return [*lines, f"@{TABLE} = hidden global [{len(pairs)} x ptr] [{listed}]"]
