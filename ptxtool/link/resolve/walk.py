"""Find what is reached. A vtable alone does not reach its functions: one counts only once something
that is reached makes an indirect call of its shape, and through its slot if that is known.

A stream's locale has every facet, and most programs call few of them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ptxtool.link.resolve.program import Definition, Reference

_ANY = -1


class _Entry(NamedTuple):
    vtable: Definition
    function: Definition
    slots: Sequence[int]


def _either_way(shape: str) -> str:
    """The same whether an object is passed in place or as bytes, so that a check sees a mix."""
    return re.sub(r"bytes\d+", "int64", shape)


class Walk:
    def __init__(
        self, successors: Callable[[Definition], list[Definition]], *, sees_all_calls: bool
    ) -> None:
        self._successors, self._sees_all_calls = successors, sees_all_calls
        self.live: dict[Definition, Definition | None] = {}  # each with what first reached it
        self._called: dict[str, set[int]] = defaultdict(set)  # the slots, by shape
        self._waiting: dict[str, list[_Entry]] = defaultdict(list)

    def start_at(self, roots: Iterable[Definition]) -> Walk:
        queue = [each for each in dict.fromkeys(roots) if each not in self.live]
        self.live |= dict.fromkeys(queue)
        for definition in queue:
            for target, user in self._steps(definition):
                if target not in self.live:
                    self.live[target] = user
                    queue.append(target)
        return self

    def _steps(self, user: Definition) -> Iterable[tuple[Definition, Definition]]:
        symbol, targets = user.symbol, self._successors(user)
        shapes = dict.fromkeys(map(_either_way, symbol.indirect_calls))
        for shape in symbol.indirect_calls:
            self._called[_either_way(shape)].update(symbol.slots.get(shape, [_ANY]))
        if self._sees_all_calls and symbol.is_vtable:
            functions = {each for each in targets if each.symbol.shape}
            for name, (target, _) in user.uses.items():
                if target and target in functions:
                    entry = _Entry(user, target, symbol.slots.get(name, ()))
                    shape = _either_way(target.symbol.shape)
                    self._waiting[shape].append(entry)
                    shapes[shape] = None
            targets = [each for each in targets if each not in functions]
        yield from ((each, user) for each in targets)
        for shape in shapes:
            yield from ((each.function, each.vtable) for each in self._woken(shape))

    def _woken(self, shape: str) -> Iterable[_Entry]:
        called = self._called[shape]
        for entry in self._waiting.pop(shape, ()) if called else ():
            if _ANY in called or not entry.slots or not called.isdisjoint(entry.slots):
                yield entry
            else:
                self._waiting[shape].append(entry)

    def clear_unused_slots(self) -> None:
        for vtable in {each.vtable for entries in self._waiting.values() for each in entries}:
            for name, (target, _) in vtable.uses.items():
                if target not in self.live:
                    vtable.uses[name] = Reference(None)
