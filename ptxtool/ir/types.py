"""A type is its spelling, since LLVM prints each in one way."""

import re

from ptxtool.ir.syntax import NAME, closing, split, unquote

GENERIC, GLOBAL_SPACE, SHARED, CONSTANT, LOCAL = 0, 1, 3, 4, 5
_FLOAT_BITS = {
    **{"half": 16, "bfloat": 16, "float": 32, "double": 64},
    **{"x86_fp80": 80, "fp128": 128, "ppc_fp128": 128},
}
_SEQUENCE = re.compile(r"[\[<](?:vscale x )?(\d+) x (.*)[\]>]")
_PLAIN = re.compile(
    rf"(?:ptr(?: addrspace\(\d+\))?|i\d+|void|label|metadata|token|x86_amx|{'|'.join(_FLOAT_BITS)}"
    rf"|%{NAME})(?![-\w$.])"
)
_BRACKETED = re.compile(r"[\[<](?:\d+|vscale) x |<?\{|target\(")


class Type(str):
    __slots__ = ()

    @staticmethod
    def pointer(space: int = GENERIC) -> Type:
        return Type(f"ptr addrspace({space})" if space else "ptr")

    @property
    def is_pointer(self) -> bool:
        return self.startswith("ptr")

    @property
    def is_integer(self) -> bool:
        return self.startswith("i")

    @property
    def is_float(self) -> bool:
        return self in _FLOAT_BITS

    @property
    def is_vector(self) -> bool:
        return self.startswith("<") and not self.startswith("<{")

    @property
    def is_array(self) -> bool:
        return self.startswith("[")

    @property
    def is_named(self) -> bool:
        return self.startswith("%")

    @property
    def is_struct(self) -> bool:
        return self.startswith(("%", "{", "<{"))

    @property
    def is_sized(self) -> bool:
        return self not in ("void", "label", "metadata", "token")

    @property
    def bits(self) -> int:
        """0 unless it is an integer, a float or a pointer."""
        if self.is_pointer:
            return 32 if self.space == 6 else 64
        return int(self[1:]) if self.is_integer else _FLOAT_BITS.get(self, 0)

    @property
    def space(self) -> int:
        """Of a pointer."""
        return int(self[len("ptr addrspace(") : -1]) if self.startswith("ptr ") else GENERIC

    @property
    def length(self) -> int:
        """Of an array or a vector; any other type counts as one."""
        sequence = _SEQUENCE.fullmatch(self)
        return int(sequence[1]) if sequence else 1

    @property
    def element(self) -> Type:
        """Of an array or a vector; any other type is its own."""
        sequence = _SEQUENCE.fullmatch(self)
        return Type(sequence[2]) if sequence else self

    @property
    def members(self) -> list[Type]:
        """Of a struct that is spelt out."""
        edge = 2 if self.startswith("<{") else 1
        return [*map(Type, split(self[edge:-edge]))] if "{" in self[:2] else []

    @property
    def name(self) -> str:
        """Of a named struct, such as `class.std::vector.12`."""
        return unquote(self[1:]) if self.is_named else ""

    @property
    def class_name(self) -> str:
        """As in the source, without template arguments."""
        return re.sub(r"^\w+\.|\.\d+$|__1::", "", self.name)

    def splat(self, value: object) -> str:
        """A constant of this type, with the value in every lane."""
        return f"splat ({self.element} {value})" if self.is_vector else str(value)

    def with_element(self, element: str) -> Type:
        """A vector as long as this one, or a scalar if this is one."""
        return Type(f"<{self.length} x {element}>" if self.is_vector else element)


def take_type(text: str) -> tuple[Type, str]:
    """The type that `text` starts with, if any, and the rest."""
    if plain := _PLAIN.match(text):
        end = plain.end()
    else:
        end = closing(text, 0) if _BRACKETED.match(text) else 0
    return Type(text[:end]), text[end:].lstrip()
