"""The symbol table: which definition wins each name, and which archive members are needed."""

from collections.abc import Callable, Iterable, Sequence

from ptxtool.formats import bitcode
from ptxtool.inputs.code import DeviceCode
from ptxtool.inputs.objects import COMPILE_FOR_DEVICE, Input
from ptxtool.link.files import Inputs
from ptxtool.link.resolve.program import Definition, Unit
from ptxtool.prepare.preparer import Preparer
from ptxtool.prepare.summary import COMMON, LOCAL, STRONG
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import Arch

_OURS_WEAK, _OURS, _REPEATED, _WEAK, _COMMON, _STRONG, _LINKER = range(7)


class SymbolTable:
    def __init__(self, prepare: Preparer, arch: Arch | None) -> None:
        self._prepare, self._arch = prepare, arch
        self.units: list[Unit] = []
        self.winners: dict[str, Definition] = {}
        self.duplicates: dict[str, list[Definition]] = {}
        self._ranks: dict[str, tuple[int, int]] = {}
        self._comdats: dict[str, Unit] = {}
        self._lazy: dict[bool, dict[str, DeviceCode]] = {
            False: {},
            True: {},
        }  # the user's, and ours
        self._loaded: set[int] = set()

    def add_inputs(self, inputs: Inputs) -> None:
        eager: list[DeviceCode] = []
        for given, whole in inputs:
            if given.objects and not any(each.code for each in given.objects):
                what = "holds only host objects" if given.is_archive else "is a host object"
                raise InputError(
                    message(f"{given.path} {what}, with no device code", COMPILE_FOR_DEVICE)
                )
            if given.is_archive and not whole:
                self.offer(given._replace(objects=[o for o in given.objects if not o.is_demanded]))
            wanted = (o for o in given.objects if whole or o.is_demanded or not given.is_archive)
            eager += [code for each in wanted for code in each.code_for(self._arch)]
        self.load(eager)

    def offer(
        self, library: Input, *, ours: bool = False, only: Callable[[str], bool] = bool
    ) -> None:
        """Make a library's members available. The first to offer a name provides it."""
        members = [(m, code) for m in library.objects for code in m.code_for(self._arch)]
        if not ours:  # with no symbol table, nothing would tell which are needed in advance
            self._prepare.ahead(
                [code for _, code in members if not bitcode.origin(code.data).triple]
            )
        prepared = iter(self._prepare([code for m, code in members if not m.indexed]))
        for member, code in members:
            names = member.indexed or [
                s.name for s in next(prepared).summary.symbols if s.linkage != LOCAL
            ]
            for name in filter(only, names):
                self._lazy[ours].setdefault(name, code)

    def is_linked(self, definition: Definition) -> bool:
        symbol = definition.symbol
        return symbol.linkage == LOCAL or self.winners[symbol.name] is definition

    def is_offered(self, name: str) -> bool:
        """Whether an archive of the user's has it, in a member that is not loaded yet."""
        return name in self._lazy[False] and id(self._lazy[False][name]) not in self._loaded

    def unused_members(self) -> dict[str, DeviceCode]:
        return {name: code for name, code in self._lazy[False].items() if self.is_offered(name)}

    def extract(self, names: Iterable[str], *, ours: bool = False) -> bool:
        """Load the members that define these names. True if there were any."""
        before, lazy, names = len(self.units), self._lazy[ours], list(names)
        if not ours:  # each level of dependency would otherwise wait for workers of its own
            self._prepare.ahead(self._likely_members(names))
        while wanted := {n: lazy[n] for n in names if n in lazy and n not in self.winners}:
            self._prepare(list(wanted.values()))  # all at once, for the workers' sake
            loaded = [
                self._add(code, ours, is_member=True)
                for name, code in wanted.items()
                if name not in self.winners and id(code) not in self._loaded
            ]
            # As on a host, a member of the user's is loaded for any mention of it. Ours wait
            # until they are reached.
            names = [] if ours else _needs(loaded)
        return len(self.units) > before

    def _likely_members(self, names: list[str]) -> list[DeviceCode]:
        """By their symbol tables, which know nothing of repairs, or of calls that go."""
        lazy, members = self._lazy[False], dict[int, DeviceCode]()
        for name in (waiting := list(names)):
            code = lazy.get(name) if name not in self.winners else None
            if code and id(code) not in members and id(code) not in self._loaded:
                members[id(code)] = code
                waiting += bitcode.undefined_names(code.data)
        return list(members.values())

    def load(self, codes: Sequence[DeviceCode], *, ours: bool = False) -> None:
        self._prepare(codes)
        self.extract(_needs([self._add(code, ours) for code in codes]))

    def load_generated(self, code: DeviceCode) -> Unit:
        """The linker's own definitions replace any others."""
        return self._add(code, ours=True, rank=_LINKER)

    def _add(
        self, code: DeviceCode, ours: bool, rank: int | None = None, *, is_member: bool = False
    ) -> Unit:
        unit = Unit(code, *self._prepare([code]), is_ours=ours, is_member=is_member)
        self.units.append(unit)
        self._loaded.add(id(code))
        for name, definition in unit.definitions.items():
            symbol = definition.symbol
            if symbol.linkage == LOCAL:
                continue
            own = (rank or self._rank(definition, unit), symbol.size * (symbol.linkage == COMMON))
            held = self._ranks.get(name, (-1, 0))
            if own > held:
                self.winners[name], self._ranks[name] = definition, own
            elif own[0] == held[0] == _STRONG:
                self.duplicates.setdefault(name, [self.winners[name]]).append(definition)
        return unit

    def _rank(self, definition: Definition, unit: Unit) -> int:
        symbol = definition.symbol
        if unit.is_ours:
            return _OURS if symbol.linkage == STRONG else _OURS_WEAK
        if symbol.comdat and self._comdats.setdefault(symbol.comdat, unit) is not unit:
            return _REPEATED
        return {STRONG: _STRONG, COMMON: _COMMON}.get(symbol.linkage, _WEAK)


def _needs(units: Sequence[Unit]) -> list[str]:
    return [name for unit in units for name, need in unit.summary.needs.items() if not need.weak]
