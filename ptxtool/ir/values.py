"""Operands of instructions, arguments of calls and parameters of functions."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Self

from ptxtool.ir.syntax import GLOBAL, split, string_bytes
from ptxtool.ir.types import Type, take_type

# The words with which a constant of several words starts.
EXPRESSIONS = frozenset(
    {"getelementptr", "addrspacecast", "bitcast", "ptrtoint", "ptrtoaddr", "inttoptr", "trunc"}
    | {"add", "sub", "xor", "extractelement", "insertelement", "shufflevector", "splat"}
    | {"dso_local_equivalent", "no_cfi", "ptrauth"}
)


class Attributes(tuple[str, ...]):
    """Words such as `noinline`, `align 4`, `byval(%T)` and `"target-cpu"="sm_80"`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        words: list[str] = []
        for word in split(text, " "):
            if words and (word.isdecimal() or words[-1] in ("section", "partition", "gc")):
                word = f"{words.pop()} {word}"
            words.append(word)
        return cls(words)

    def __str__(self) -> str:
        return " ".join(self)

    def has(self, *names: str) -> bool:
        """Any of them."""
        return any(_name_of(word) in names for word in self)

    def value(self, name: str) -> str:
        word = next((word for word in self if _name_of(word) == name), "")
        if word.startswith('"'):
            quoted = word.partition('"=')[2]
            return string_bytes(quoted).decode(errors="replace") if quoted else ""
        rest = word[len(name) :]
        return rest[1:-1] if rest.startswith("(") else rest[1:]

    def without(self, *names: str) -> Attributes:
        return self.only(lambda name: name not in names)

    def only(self, wanted: Callable[[str], object]) -> Attributes:
        return Attributes(word for word in self if wanted(_name_of(word)))

    def plus(self, *words: str) -> Attributes:
        return Attributes((*self, *words))


def _name_of(word: str) -> str:
    if word.startswith('"'):
        return word[1 : word.index('"', 1)]
    return word.partition("(")[0].partition(" ")[0].partition("=")[0]


NO_ATTRIBUTES = Attributes()


class Operand(NamedTuple):
    type: Type  # empty where LLVM prints none, as on the right of an `add`
    value: str = ""  # empty for a bare type, or a declaration's parameter
    attributes: Attributes = NO_ATTRIBUTES

    @staticmethod
    def parse(text: str) -> Operand:
        """One that has a type and no attributes."""
        return Operand(*take_type(text))

    @staticmethod
    @lru_cache(maxsize=8192)  # most arguments differ only in a small number
    def parse_argument(text: str, *, named: bool = True) -> Operand:
        own, rest = take_type(text)
        if own == "metadata" or (named and " " not in rest):
            return Operand(own, rest)
        words = split(rest, " ")
        starts = (index for index, word in enumerate(words) if word in EXPRESSIONS)
        start = next(starts, len(words) - named)
        return Operand(own, " ".join(words[start:]), Attributes.parse(" ".join(words[:start])))

    def __str__(self) -> str:
        return " ".join(filter(None, (self.type, *self.attributes, self.value)))

    @property
    def plain(self) -> Operand:
        return Operand(self.type, self.value)

    def as_passed(self, value: str) -> Operand:
        """Another value, with only the attributes that say how it travels."""
        return Operand(self.type, value, self.attributes.only(("byval", "align").__contains__))

    @property
    def by_value(self) -> Type:
        """The struct that is copied from behind this pointer, if there is one."""
        return Type(self.attributes.value("byval")) if self.attributes else Type()

    def with_by_value(self, own: str) -> Operand:
        words = (f"byval({own})" if _name_of(each) == "byval" else each for each in self.attributes)
        return self._replace(attributes=Attributes(words))

    @property
    def passed_type(self) -> Type:
        return self.by_value or self.type

    @property
    def is_local(self) -> bool:
        return self.value.startswith("%")

    @property
    def mentions(self) -> list[str]:
        """The globals in it."""
        return GLOBAL.findall(self.value)

    @property
    def number(self) -> int | None:
        """An integer constant, or a vector with the same one in every lane."""
        text = self.value
        text = Operand.parse(text[len("splat (") : -1]).value if text.startswith("splat") else text
        named = {"true": 1, "false": 0, "zeroinitializer": 0}
        return int(text) if text.lstrip("-").isdecimal() else named.get(text)
