"""What functions and variables have in common, and variables."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ptxtool.ir.layout import Layout
from ptxtool.ir.syntax import GLOBAL, NAME, closing, replace_globals, string_bytes
from ptxtool.ir.types import Type, take_type
from ptxtool.ir.values import NO_ATTRIBUTES, Attributes

_LINKAGE = re.compile(
    rf"(define |declare (?:!\S+ !\d+ )*|@{NAME} = )"
    r"(?:(private|internal|available_externally|linkonce(?:_odr)?|weak(?:_odr)?|common|appending"
    r"|extern_weak|external) )?(?:dso_local )?(?:(hidden|protected) )?(?:dll(?:im|ex)port )?"
)
_DATA = re.compile(r"(.*?)\b(global|constant|alias|ifunc) ")
_DATA_OPTION = re.compile(
    r'(section|partition|code_model) "\S*|comdat\S*|align \d+|\w*sanitize\w+|!\S+ !\d+'
)


def is_intrinsic(name: str) -> bool:
    """LLVM's own functions and tables."""
    return name.startswith("llvm.")


class Global:
    """A function, variable or alias, defined or declared. Its name is spelt as in the text."""

    __slots__ = ("name", "text")

    def __init__(self, text: str) -> None:
        named = GLOBAL.search(text)
        assert named, text
        self.name, self.text = named[1], text

    @property
    def _prefix(self) -> re.Match[str]:
        match = _LINKAGE.match(self.text)
        assert match, self.text
        return match

    @property
    def _header(self) -> str:
        """The first line, from after the linkage and visibility."""
        end = self.text.find("\n")
        return self.text[self._prefix.end() : end if end > 0 else None]

    @property
    def is_definition(self) -> bool:
        is_external = self._prefix[2] in ("external", "extern_weak")
        return not (is_external or self.text.startswith("declare"))

    @property
    def linkage(self) -> str:
        return self._prefix[2] or "external"

    @linkage.setter
    def linkage(self, linkage: str) -> None:
        """Its visibility stays."""
        prefix = self._prefix
        rest = self.text[prefix.end(2) + 1 if prefix[2] else prefix.end(1) :]
        self.text = f"{prefix[1]}{linkage} {rest}"

    @property
    def is_local(self) -> bool:
        return self.linkage in ("private", "internal")

    @property
    def is_hidden(self) -> bool:
        return self._prefix[3] == "hidden"

    @property
    def is_protected(self) -> bool:
        return self._prefix[3] == "protected"

    @property
    def options(self) -> Attributes:
        """What follows a function's parameters or a variable's value."""
        raise NotImplementedError

    @options.setter
    def options(self, options: Attributes) -> None:
        raise NotImplementedError

    @property
    def debug_node(self) -> str:
        attached = re.search(r"!dbg (!\d+)", self._header)
        return attached[1] if attached else ""

    def drop_debug_node(self) -> None:
        first, newline, rest = self.text.partition("\n")
        self.text = re.sub(r",? !dbg !\d+", "", first) + newline + rest

    def with_linkage(self, linkage: str = "") -> str:
        """The text with this linkage, and no visibility."""
        prefix = self._prefix
        return f"{prefix[1]}{linkage}{' ' * bool(linkage)}{self.text[prefix.end() :]}"

    def position_of(self, name: str) -> int | None:
        """Where it first mentions a global, other than by its own name."""
        start = self.text.index(f"@{self.name}") + 1
        found = re.compile(rf"@{re.escape(name)}(?![-\w$.])").search(self.text, start)
        return found.start() if found else None

    def rebind(self, replacement: Callable[[str], str | None]) -> None:
        """Replace each global that it mentions, and for which there is a replacement."""
        before, own, after = self.text.partition(f"@{self.name}")
        self.text = before + own + replace_globals(after, replacement)

    def rename(self, name: str) -> None:
        """Where it is defined, and nowhere else."""
        self.name, self.text = name, self.text.replace(f"@{self.name}", f"@{name}", 1)


class Variable(NamedTuple):
    """`@name = <linkage> <qualifiers> <keyword> <type> <value>, <options>`"""

    qualifiers: Attributes
    keyword: str  # global, constant, alias or ifunc
    type: Type
    value: str
    options: Attributes = NO_ATTRIBUTES

    @property
    def space(self) -> int:
        return int(self.qualifiers.value("addrspace") or 0)

    @property
    def alignment(self) -> int:
        return int(self.options.value("align") or 0)

    @property
    def mentions(self) -> list[str]:
        return GLOBAL.findall(self.value)

    @property
    def string(self) -> bytes | None:
        return string_bytes(self.value[1:]) if self.value.startswith('c"') else None

    def aligned(self, layout: Layout, at_least: int = 1) -> Variable:
        """With its alignment spelt out, so that its type may change."""
        alignment = max(self.alignment or layout.extent(self.type).alignment, at_least)
        if alignment == self.alignment:
            return self
        options = f"align {alignment}", *self.options.without("align")
        return self._replace(options=Attributes(options))

    def in_space(self, space: int) -> Variable:
        last = self.qualifiers.only(lambda name: name == "externally_initialized")
        rest = self.qualifiers.without("addrspace", *last)
        return self._replace(qualifiers=rest.plus(f"addrspace({space})", *last))

    def __str__(self) -> str:
        own = self.type + "," * (self.keyword in ("alias", "ifunc"))
        head = " ".join(filter(None, (*self.qualifiers, self.keyword, own, self.value)))
        return ", ".join([head, *self.options])


class Data(Global):
    """A variable, an alias or an ifunc."""

    __slots__ = ()

    @property
    def variable(self) -> Variable:
        header = self._header
        data = _DATA.match(header)
        assert data, self.text
        own, rest = take_type(header[data.end() :])
        if rest.startswith("("):  # an alias of a function
            own, rest = Type(f"{own} {rest[: closing(rest, 0)]}"), rest[closing(rest, 0) :]
        rest = re.sub(r" ?#\d+$", "", rest) if "#" in rest else rest
        options: list[str] = []
        while (parts := rest.rpartition(", "))[1] and _DATA_OPTION.fullmatch(parts[2]):
            rest = parts[0]
            options.insert(0, parts[2])
        qualifiers = Attributes(data[1].split())
        return Variable(qualifiers, data[2], own, rest.lstrip(", "), Attributes(options))

    @variable.setter
    def variable(self, variable: Variable) -> None:
        self.text = f"{self._prefix[0]}{variable}"

    @property
    def options(self) -> Attributes:
        return self.variable.options

    @options.setter
    def options(self, options: Attributes) -> None:
        self.variable = self.variable._replace(options=options)
