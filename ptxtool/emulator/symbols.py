"""Gives a module's functions and variables their addresses, and the variables their values."""

import re

from ptxtool.emulator import host
from ptxtool.emulator.abi import VARIABLE_BITS, VARIABLES, WINDOWS, padded
from ptxtool.emulator.memory import Memory
from ptxtool.emulator.windows import DYNAMIC_SHARED, FIRST_VARIABLE, Variable, Window
from ptxtool.formats.ptx.declarations import NAME, Declaration
from ptxtool.formats.ptx.literals import Unreadable, integer, is_literal, literal_bits
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.support.errors import InputError

_MASKED = re.compile(r"0[xX][fF]{2}((?:00)*)\((.*)\)")
_ADDRESS = re.compile(rf"(?:generic\(({NAME})\)|({NAME}))([+-].+)?")
_DECIMAL_BYTES = re.compile(
    r"\{((?:\s*+(?:0|1\d\d|2[0-4]\d|25[0-5]|[1-9]\d?)\s*+(?:,|(?=\})))++)\}"
)
_ELEMENT = re.compile(r"[^{},]+")
_INNERMOST_ROW = re.compile(r"\{[^{}]*\}")


def _rows(initialiser: str) -> int:
    inner = initialiser[1:-1]
    while "{" in inner and (flatter := _INNERMOST_ROW.sub("0", inner)) != inner:
        inner = flatter
    return inner.rstrip(", \t\n").count(",") + 1


class Symbols:
    def __init__(self, module: PtxModule, memory: Memory, code: int) -> None:
        self.module, self.code = module, code
        self._memory = memory
        self.functions = list(module.functions.values())
        self.numbers = {function.name: number for number, function in enumerate(self.functions)}
        for alias, name in module.aliases.items():
            if name in self.numbers:
                self.numbers[alias] = self.numbers[name]
        self._places: dict[str, tuple[str, int]] = {}  # state space, address within it
        self._sizes: dict[str, int] = {}
        self._windowed: dict[str, dict[str, Variable]] = {"shared": {}, "const": {}}
        self.shared = self._windowed["shared"]
        try:
            self._load()
        except Unreadable as error:
            raise InputError(f"{module.name}: {error}") from None

    def _load(self) -> None:
        defined = [each for each in self.module.variables.values() if not each.extern]
        for variable in defined:
            self._place(variable)
        # All modules share the window, so the host knows these by an address of their own.
        variables = self._windowed["const"].values()
        size = sum(padded(each.size, 16) for each in variables)
        region = self._memory.region_at(self._memory.allocate(size, "constant memory"))
        assert region and region.data is not None
        self._memory.map(region, writable=False)
        self._constants_start, self._constants_host = region.start, host.address_of(region.data)
        self.constants = Window(variables, self._constants_host)
        for variable in defined:
            if variable.initialiser:
                self._initialise(variable)

    def _place(self, variable: Declaration) -> None:
        size = variable.size
        if variable.initialiser and variable.shape[:1] == (0,):
            size = variable._replace(shape=(_rows(variable.initialiser), *variable.shape[1:])).size
        if variable.space == "global":
            address = self._memory.allocate(
                size, f"the variable '{variable.name}'", for_the_host=variable.is_managed
            )
        elif (window := self._windowed.get(variable.space)) is not None:
            address = FIRST_VARIABLE + (len(window) << VARIABLE_BITS)
            if size >> VARIABLE_BITS:
                raise Unreadable(f"the variable '{variable.name}' is far too large for a GPU")
            if address >> VARIABLE_BITS >= VARIABLES // 2:
                raise Unreadable(f"the emulator holds {len(window)} .{variable.space} variables")
            window[variable.name] = Variable(
                address, size, f"the {variable.space} variable '{variable.name}'"
            )
        else:
            raise Unreadable(f"'{variable.name}' is .{variable.space}, but outside a function")
        self._places[variable.name] = variable.space, address
        self._sizes[variable.name] = size

    def place(self, name: str) -> tuple[str, int]:
        """The state space of a function or variable, and its address there."""
        if name in self._places:
            return self._places[name]
        if name in self.numbers:
            return "code", self.code + 16 * self.numbers[name]
        variable = self.module.variables.get(name)
        if variable and variable.space == "shared":
            return "shared", DYNAMIC_SHARED
        raise Unreadable(f"'{name}' is not defined")

    def variable(self, name: str) -> tuple[int, int] | None:
        """The generic address and the size of a variable that the host can reach."""
        space, address = self._places.get(name, ("", 0))
        if space not in ("global", "const"):
            return None
        if space == "const":
            address = (
                self.constants.position(address) - self._constants_host + self._constants_start
            )
        return address, self._sizes[name]

    def free(self) -> None:
        self._memory.free(self._constants_start)
        for space, address in self._places.values():
            if space == "global":
                self._memory.free(address)

    def _initialise(self, variable: Declaration) -> None:
        value = self._initial_value(variable)
        address, size = self.variable(variable.name) or (0, -1)
        if len(value) > size:
            raise Unreadable(f"the initialiser does not fit the variable '{variable.name}'")
        self._memory.view(address, len(value))[:] = value

    def _initial_value(self, variable: Declaration) -> bytes:
        if variable.bits == 8 and (plain := _DECIMAL_BYTES.fullmatch(variable.initialiser)):
            return bytes(map(int, plain[1].rstrip(", \n").split(",")))
        value = bytearray()
        # ptxas does not pad a short row, whatever the PTX ISA says.
        for token in _ELEMENT.findall("".join(variable.initialiser.split())):
            bits = self._element(token, variable)
            value += (bits % (1 << variable.bits)).to_bytes(variable.bits // 8, "little")
        return bytes(value)

    def _element(self, text: str, variable: Declaration) -> int:
        if masked := _MASKED.fullmatch(text):
            whole = self._element(masked[2], variable._replace(bits=64))
            return whole >> 4 * len(masked[1]) & 0xFF
        if is_literal(text) or not (match := _ADDRESS.fullmatch(text)):
            return literal_bits(text, variable.bits, variable.type[0] == "f")
        space, address = self.place(match[1] or match[2])
        return address + (WINDOWS.get(space, 0) if match[1] else 0) + integer(match[3] or "0")
