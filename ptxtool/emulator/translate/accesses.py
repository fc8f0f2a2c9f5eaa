"""How an instruction reaches memory: through a check that gives it a pointer on the host."""

from typing import NamedTuple

from ptxtool.emulator import abi
from ptxtool.emulator.abi import Effect, Reach, Strength
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import U64, Type, Value, join

DEVICE_MEMORY = ", !tbaa !9999"  # as native/build.py defines it
_SHARED_BY_THREADS = ("generic", "atomic", "global", "shared")


class Access(NamedTuple):
    op: Operation
    reach: str
    address: Value
    size: int
    writes: bool = False
    strength: Strength = Strength.WEAK
    may_overhang: bool = False
    observes: bool = False

    @property
    def is_watched(self) -> bool:
        return self.op.frame.linkage.checks_races and self.reach in _SHARED_BY_THREADS

    @property
    def word(self) -> str:
        site, numbers, number = self.op.site, self.op.frame.linkage.numbers, 0
        if self.is_watched and (site in numbers or len(numbers) < 1 << abi.NUMBER_BITS):
            number = numbers.setdefault(site, len(numbers))
        tag = self.strength << abi.NUMBER_BITS | number
        flags = abi.WRITE * self.writes | abi.MAY_OVERHANG * self.may_overhang
        flags |= abi.OBSERVES * self.observes
        reach = Reach[self.reach.upper()] << abi.REACH_SHIFT
        return f"i64 {site << 32 | tag << abi.TAG_SHIFT | reach | flags | self.size}"

    def _checked(self, verb: str, *data: Value) -> str:
        name = f"{verb}_{'generic' if self.reach == 'atomic' else self.reach}"
        arguments = ", ".join(
            map(str, ["ptr %thread", self.address, self.word, "ptr %call", *data])
        )
        return self.op.code.name(f"call ptr @{name}({arguments})")

    def locate(self) -> str:
        """With no look for races."""
        return self._checked("locate")

    def read(self) -> str:
        return self._checked("read") if self.is_watched else self.locate()

    def write(self, parts: list[Value]) -> None:
        """Of up to 16 bytes in all."""
        if self.is_watched:
            whole = join(parts).bits()
            halves = (
                whole.split(U64) if self.size == 16 else [whole.cast(U64), self.address.like(0)]
            )
            pointer = self._checked("write", *halves)
        else:
            pointer = self.locate()
        for index, part in enumerate(parts):
            store(self.op, part, pointer, index * self.size // len(parts))

    def synchronise(self, effects: Value | Effect | int, changed: Value | int = 1) -> None:
        """After an atomic or volatile access, which has only been located."""
        if self.is_watched:
            like, base = self.address.like, abi.WINDOWS.get(self.reach, 0)
            arguments = self.address + base, self.word, like(effects), like(changed), "ptr %call"
            self.op.call("synchronise", *arguments)

    def poll(self, is_in_vain: Value | int = 1) -> None:
        self.op.call("poll_at", self.address, self.address.like(is_in_vain))


def load(op: Operation, type: Type, pointer: str, offset: int = 0) -> Value:
    place = op.frame.offset(pointer, offset)
    return op.code.value(type, f"load {type.ir}, ptr {place}, align 1{DEVICE_MEMORY}")


def store(op: Operation, value: Value, pointer: str, offset: int = 0) -> None:
    op.code.emit(f"store {value}, ptr {op.frame.offset(pointer, offset)}, align 1{DEVICE_MEMORY}")
