"""The shared and constant windows. Each variable has a slot of its own there, so that an overrun
reaches no neighbour, while on the host they lie side by side."""

from collections.abc import Iterable
from typing import NamedTuple

from ptxtool.emulator import host
from ptxtool.emulator.abi import VARIABLE_BITS, VARIABLES, Span, padded

DYNAMIC_SHARED, RESERVED_SHARED, FIRST_VARIABLE = (slot << VARIABLE_BITS for slot in range(3))
RESERVED_SIZE = 288  # what cooperative groups count on, zeroed, for tiles of several warps


class Variable(NamedTuple):
    address: int  # within the window
    size: int
    label: str


class Window:
    def __init__(self, variables: Iterable[Variable] = (), base: int = 0) -> None:
        """`base` is where the first lies."""
        self._spans = (Span * VARIABLES).from_buffer(host.reserve(16 * VARIABLES))
        self.spans = host.address_of(self._spans)
        self._variables: dict[int, Variable] = {}
        self.end = base
        for variable in variables:
            self.put_at_the_end(variable)
            self.end += padded(variable.size, 16)

    def put_at_the_end(self, variable: Variable) -> None:
        """The end stays where it is, as suits a variable whose size changes with each launch."""
        slot = variable.address >> VARIABLE_BITS
        self._variables[slot] = variable
        self._spans[slot] = Span(variable.address + variable.size, self.end - variable.address)

    def position(self, address: int) -> int:
        return int(address + self._spans[address >> VARIABLE_BITS].delta) % (1 << 64)

    def near(self, address: int) -> Variable | None:
        """The variable that an address most likely meant. It may be negative."""
        inside = self._variables.get(address >> VARIABLE_BITS)
        if inside and address < inside.address + inside.size:
            return inside
        above = self._variables.get((address >> VARIABLE_BITS) + 1)
        found = [each for each in (inside, above) if each]
        return min(
            found, key=lambda each: abs(address - each.address - each.size // 2), default=None
        )
