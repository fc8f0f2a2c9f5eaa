"""The resolved link: definitions, and which of them each name in each input stands for."""

from collections.abc import Iterable
from typing import NamedTuple

from ptxtool.inputs.code import DeviceCode
from ptxtool.link.resolve.tables import KEEP_TABLE
from ptxtool.prepare.summary import ALIAS, Prepared, Symbol
from ptxtool.target.arch import Target


class Unit:
    """An input that takes part in the link."""

    def __init__(
        self, code: DeviceCode, prepared: Prepared, *, is_ours: bool, is_member: bool
    ) -> None:
        self.code, self.summary, self.text = code, prepared.summary, prepared.text
        self.tables = prepared.tables
        self.is_ours = is_ours  # libdevice or our runtime, which give way to the user's code
        self.is_member = is_member  # of an archive
        self.is_ir = code.form in ("bitcode", "ll")
        self.definitions = {
            s.name: Definition(s, self, n) for n, s in enumerate(self.summary.symbols)
        }


class Reference(NamedTuple):
    target: Definition | None  # None for a weak symbol that nothing defines
    offset: int = 0


class Definition:
    __slots__ = ("name", "number", "symbol", "unit", "uses")

    def __init__(self, symbol: Symbol, unit: Unit | None = None, number: int = 0) -> None:
        self.number = number  # its place in its input
        self.symbol = symbol
        self.unit = unit  # None for what the driver provides
        self.name = symbol.name  # in the output
        self.uses: dict[str, Reference] = {}  # by the name that its input has for each

    @property
    def is_ir(self) -> bool:
        return self.unit is not None and self.unit.is_ir

    @property
    def is_users(self) -> bool:
        return self.unit is not None and not self.unit.is_ours

    @property
    def is_librarys_replica(self) -> bool:
        """In a program, a library calls its own, and so compiles the same in every program."""
        return self.symbol.is_replica and self.unit is not None and self.unit.is_member

    def behind_aliases(self) -> Reference:
        real, offset = self, 0
        while real.symbol.kind == ALIAS and real.unit:
            # An alias stands for its own file's definition, even a weak one that lost its name.
            offset += real.symbol.offset
            real = real.unit.definitions[real.symbol.addresses[0]]
        return Reference(real, offset)

    def targets(self) -> list[Definition]:
        return [reference.target for reference in self.uses.values() if reference.target]


def addressed_by(users: Iterable[Definition]) -> dict[Definition, None]:
    """What they use in other ways than by a direct call, in order."""
    uses = (each.uses.get(name) for each in users for name in each.symbol.addresses)
    return {each.target: None for each in uses if each and each.target}


class Program(NamedTuple):
    target: Target
    units: list[Unit]
    # All that is reached, each with the definition that first reached it; None for a root.
    live: dict[Definition, Definition | None]
    host_names: dict[Definition, str]  # what is looked up from outside, and by which name
    constructors: list[Definition]  # those that the link has to evaluate, in order
    destructors: list[Definition]  # those that nothing will run
    undefined: dict[str, list[Definition]]  # with their users
    duplicates: dict[str, list[Definition]]
    lost_aliases: list[Definition]  # second names for the host, which PTX cannot have
    is_executable: bool
    is_plain_program: bool  # with no kernels but those that start it
    unused_members: dict[str, DeviceCode]  # of the user's archives, by each name that they define

    @property
    def has_other_callers(self) -> bool:
        """Machine code or a later link may call its functions. A finished cubin drops them."""
        return KEEP_TABLE in self.host_names.values() or not all(u.is_ir for u in self.units)

    def chain_to(self, definition: Definition) -> list[Definition]:
        """From a definition back to the root that reaches it."""
        chain = [definition]
        while user := self.live.get(chain[-1]):
            chain.append(user)
        return chain
