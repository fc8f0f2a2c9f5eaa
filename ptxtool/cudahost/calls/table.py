"""Each call's names and arguments. The C side is generated from these.

A signature has a letter for each argument. A small one is given to the function. A capital is a
pointer for one of its results, and `-` is an argument that makes no difference.
"""

import re
import struct
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ptxtool.cudahost.status import require

if TYPE_CHECKING:
    from ptxtool.cudahost.process import Caller


class Kind(NamedTuple):
    c_type: str
    layout: str  # as it arrives
    result: str = ""  # what is stored through it


KINDS = {
    "i": Kind("int", "i4x"),
    "u": Kind("unsigned", "I4x"),
    "p": Kind("word", "Q"),  # a pointer, a handle or a size
    "s": Kind("word", "Q"),  # a string
    "d": Kind("dim3", "3I4x"),
    "e": Kind("extent", "3Q"),
    "t": Kind("pitched", "4Q"),
    "-": Kind("word", "Q"),
    "I": Kind("word", "Q", "i"),
    "P": Kind("word", "Q", "Q"),
    "F": Kind("word", "Q", "f"),
    "B": Kind("word", "Q", "s"),  # as many bytes as the function gives
}


class Needs(Enum):
    NOTHING = auto()
    DEVICE = auto()  # cuInit
    CONTEXT = auto()  # in which no kernel has failed


class Call:
    def __init__(
        self, function: Callable[..., Any], signature: str, needs: Needs, is_raw: bool
    ) -> None:
        self._function, self.signature, self.needs, self._is_raw = (
            function,
            signature,
            needs,
            is_raw,
        )

    @cached_property
    def _layouts(self) -> list[struct.Struct]:
        return [struct.Struct(f"<{KINDS[letter].layout}") for letter in self.signature]

    def carry_out(self, caller: Caller, data: bytes) -> int:
        given: list[object] = []
        places, at = [], 0
        for letter, layout in zip(self.signature, self._layouts, strict=True):
            values, at = layout.unpack_from(data, at), at + layout.size
            if KINDS[letter].result:
                places.append((values[0], KINDS[letter].result))
            elif letter == "s":
                given.append(caller.channel.string(values[0]).decode(errors="replace"))
            elif letter != "-":
                given.append(values if len(values) > 1 else values[0])
        require(len(places) != 1 or places[0][0])  # of several, each is optional
        result = self._function(caller, *given)
        for (address, code), value in zip(
            places, result if len(places) > 1 else [result], strict=False
        ):
            if address:
                caller.channel.write(address, value if code == "s" else struct.pack(code, value))
        return int(result or 0) if self._is_raw else 0


CALLS: dict[str, Call] = {}


def call[Function: Callable[..., Any]](
    names: str, signature: str = "", needs: Needs = Needs.CONTEXT, *, is_raw: bool = False
) -> Callable[[Function], Function]:
    """A raw call returns the function's result, and not a status."""

    def add(function: Function) -> Function:
        CALLS.update(dict.fromkeys(names.split(), Call(function, signature, needs, is_raw)))
        return function

    return add


def find(name: str) -> Call | None:
    return CALLS.get(re.sub(r"_pt(sz|ds)$", "", name))
