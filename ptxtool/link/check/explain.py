"""Say where something is, in the user's names, and how a kernel gets there."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from ptxtool.ir.locations import Frame, frames
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import spell
from ptxtool.link.resolve.program import Definition, Program, Unit
from ptxtool.prepare.summary import KERNEL
from ptxtool.support.demangle import demangle

_MAX_LINES = 24


def shown(definition: Definition) -> str:
    return "kernel " * (definition.symbol.kind == KERNEL) + demangle(definition.symbol.name)


def input_name(definition: Definition) -> str:
    if not definition.unit:
        return "the CUDA driver"
    name = definition.unit.code.name
    return name.rpartition("/")[2] if definition.unit.is_ours else name


class Explainer:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._modules: dict[Unit, IrModule] = {}

    def _module(self, unit: Unit) -> IrModule:
        if unit not in self._modules:
            self._modules[unit] = IrModule(unit.text.decode())
        return self._modules[unit]

    def _frames(self, definition: Definition, mention: str = "", position: int = 0) -> list[Frame]:
        """Innermost first; the last is in the definition itself."""
        unit, found = definition.unit, []
        if unit and unit.is_ir:
            item = self._module(unit).globals[spell(definition.symbol.name)]
            use = item.position_of(spell(mention)) if mention else None
            found = frames(self._module(unit), item, use or position)
        inlined = [Frame(frame.place, demangle(frame.function)) for frame in found[:-1]]
        return [
            *inlined,
            Frame(found[-1].place if found else input_name(definition), shown(definition)),
        ]

    def place(self, definition: Definition) -> str:
        return self._frames(definition)[0].place

    def use(self, user: Definition, name: str) -> list[str]:
        """The lines from one mention of a name back to a kernel."""
        return _shortened([*self._mention(user, name), *self._callers(user)])

    def inside(self, definition: Definition, position: int = 0, place: str = "") -> list[str]:
        """The lines from a point in a definition back to a kernel."""
        first, *rest = self._frames(definition, position=position)
        lines = [f"{place or first.place}: in {first.function}"]
        lines += [f"{frame.place}: called from {frame.function}" for frame in rest]
        return _shortened([*lines, *self._callers(definition)])

    def intrinsic(self, candidates: Iterable[Definition], name: str) -> list[str]:
        """The lines for the first of the candidates that calls an intrinsic, if one does."""
        for each in candidates:
            if each.unit and each.is_ir:
                module = self._module(each.unit)
                function = module.function(spell(each.symbol.name))
                for call in function.calls(module.intrinsics(name)) if function else ():
                    return self.inside(each, call.position)
        return []

    def _mention(self, user: Definition, name: str) -> Iterator[str]:
        verb = "called from" if name in user.symbol.calls else "used by"
        for frame in self._frames(user, name):
            if not frame.function.startswith("ptxtool."):  # a repair's own function
                yield f"{frame.place}: {verb} {frame.function}"
            verb = "called from"

    def _callers(self, definition: Definition) -> Iterator[str]:
        for used, user in pairwise(self._program.chain_to(definition)):
            name = next(name for name, each in user.uses.items() if each.target is used)
            yield from self._mention(user, name)


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _MAX_LINES:
        return lines
    half = _MAX_LINES // 2
    return [*lines[:half], f"... {len(lines) - 2 * half} more calls ...", *lines[-half:]]
