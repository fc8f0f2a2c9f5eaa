"""Whether a function finds its arguments where a call leaves them.

A GPU passes each argument in the first free registers that have its alignment, and the rest on the
stack. So a call and its callee that disagree on a size or an alignment can use different places.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ptxtool.emulator import host
from ptxtool.emulator.abi import padded
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.formats.ptx.module import Function

_WORD = 4
_SURELY_IN_REGISTERS = 12  # words


class Passed(NamedTuple):
    size: int
    align: int

    @staticmethod
    def of(parameter: Declaration) -> Passed:
        size = padded(parameter.size, _WORD)
        return Passed(size, _WORD if size == _WORD >= parameter.align else parameter.align)


class Shape(NamedTuple):
    arguments: tuple[Passed | None, ...]  # None is a literal, which has whatever type is asked for
    large_result: Passed | None  # one of up to 8 bytes is always in the first registers

    @staticmethod
    def of(arguments: Sequence[Declaration | None], results: Sequence[Declaration]) -> Shape:
        large = next((Passed.of(each) for each in results if each.size > 8), None)
        return Shape(tuple(each and Passed.of(each) for each in arguments), large)

    def can_call(self, callee: Shape) -> bool:
        """It may pass more than is read."""
        if self.large_result != callee.large_result or len(self.arguments) < len(callee.arguments):
            return False
        read = [each for each in callee.arguments if each]
        passed = [own or theirs for own, theirs in zip(self.arguments, read, strict=False)]
        return passed == read or all(
            place == other is not None and 0 <= own.size - theirs.size <= theirs.size % 8
            for place, other, own, theirs in zip(
                _registers(passed), _registers(read), passed, read, strict=True
            )
        )


def _registers(arguments: Sequence[Passed]) -> Iterator[int | None]:
    """The first of each; None if it may be on the stack."""
    taken: set[int] = set()
    for size, align in arguments:
        places = (range(at, at + size // _WORD) for at in count(0, max(1, align // _WORD)))
        place = next(each for each in places if taken.isdisjoint(each))
        taken.update(place)
        yield place.start if place.stop <= _SURELY_IN_REGISTERS else None


class Callees:
    """For calls through pointers. Each function has the number of its shape, and each call a table
    of the shapes that it can call."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self.shapes = [
            None if f.is_kernel else Shape.of(f.parameters, f.results) for f in functions
        ]
        self._distinct = {each: n for n, each in enumerate(dict.fromkeys([None, *self.shapes]))}
        self._numbers = host.words(len(functions) or 1)
        for number, shape in enumerate(self.shapes):
            self._numbers[number] = self._distinct[shape]
        self.numbers = host.address_of(self._numbers)
        self._tables: dict[Shape, bytearray] = {}

    def table_for(self, call: Shape) -> int:
        if call not in self._tables:
            fits = (bool(each and call.can_call(each)) for each in self._distinct)
            self._tables.setdefault(call, bytearray(fits))
        return host.address_of(self._tables[call])
