"""A module as sealed text, cut into the pieces that a linker moves and edits."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ptxtool.arch import TRIPLE
from ptxtool.ir.layout import Layout
from ptxtool.ir.syntax import GLOBAL, NAME, address_space, closing, take_type

DATA_LAYOUT = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
HEADER = f'target datalayout = "{DATA_LAYOUT}"\ntarget triple = "{TRIPLE}"\n'
GENERIC, GLOBAL_SPACE, SHARED, CONSTANT, LOCAL = 0, 1, 3, 4, 5

_LINKAGE = re.compile(
    rf"(define |declare (?:!\S+ !\d+ )*|@{NAME} = )"
    r"(?:(private|internal|available_externally|linkonce(?:_odr)?|weak(?:_odr)?|common|appending"
    r"|extern_weak|external) )?(?:dso_local )?(?:(hidden|protected) )?(?:dll(?:im|ex)port )?"
)
_DATA = re.compile(r"(.*?)\b(global|constant|alias|ifunc) ")
_DATA_OPTION = re.compile(
    r'(section|partition|code_model) "\S*|comdat\S*|align \d+|\w*sanitize\w+|!\S+ !\d+'
)
_NODE = re.compile(r"!(\d+)")


class Variable(NamedTuple):
    """`@name = <linkage> <qualifiers><keyword> <type> <value>, <options>`"""

    qualifiers: str
    keyword: str
    type: str
    value: str
    options: tuple[str, ...]

    @property
    def space(self) -> int:
        return address_space(self.qualifiers)

    @property
    def alignment(self) -> int:
        return next((int(item[6:]) for item in self.options if item.startswith("align ")), 0)

    def __str__(self) -> str:
        head = f"{self.qualifiers}{self.keyword} {self.type} {self.value}".rstrip()
        return ", ".join([head, *self.options])


class Global:
    """A function, variable or alias, defined or declared."""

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
    def is_function(self) -> bool:
        return self.text[0] != "@"

    @property
    def is_definition(self) -> bool:
        if self.is_function:
            return self.text.startswith("define")
        return self._prefix[2] not in ("external", "extern_weak")

    @property
    def is_kernel(self) -> bool:
        return self.is_function and "ptx_kernel " in self.header

    @property
    def linkage(self) -> str:
        return self._prefix[2] or "external"

    @property
    def is_hidden(self) -> bool:
        return self._prefix[3] == "hidden"

    @property
    def header(self) -> str:
        """The first line, from after the linkage and visibility."""
        end = self.text.find("\n")
        return self.text[self._prefix.end() : end if end > 0 else None]

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2]

    def with_linkage(self, linkage: str = "") -> str:
        """The text with this linkage, and no visibility."""
        prefix = self._prefix
        return f"{prefix[1]}{linkage}{' ' * bool(linkage)}{self.text[prefix.end() :]}"

    @property
    def variable(self) -> Variable:
        header = self.header
        data = _DATA.match(header)
        assert data, self.text
        value_type, rest = take_type(header[data.end() :])
        if rest.startswith("("):  # an alias of a function
            value_type, rest = f"{value_type} {rest[: closing(rest, 0)]}", rest[closing(rest, 0) :]
        rest = re.sub(r" ?#\d+$", "", rest) if "#" in rest else rest
        options: list[str] = []
        while (parts := rest.rpartition(", "))[1] and _DATA_OPTION.fullmatch(parts[2]):
            rest = parts[0]
            options.insert(0, parts[2])
        return Variable(data[1], data[2], value_type, rest.lstrip(", "), tuple(options))

    @variable.setter
    def variable(self, variable: Variable) -> None:
        self.text = f"{self._prefix[0]}{variable}"


class Module:
    def __init__(self, sealed: str) -> None:
        self.settings: dict[str, str] = {}  # source_filename, target triple, target datalayout
        self.types: dict[str, str] = {}
        self.assembly: list[str] = []  # the strings of `module asm`
        self.comdats: list[str] = []
        self.globals: dict[str, Global] = {}
        self.attributes: dict[str, str] = {}
        self.named_metadata: dict[str, str] = {}
        code, _, metadata = sealed.partition("\n!")
        metadata = f"\n!{metadata}" if metadata else ""
        first_node = re.search(r"\n!\d|\Z", metadata)
        assert first_node
        self.metadata = metadata[first_node.start() :]  # the numbered nodes, a line each
        for line in metadata[: first_node.start()].split("\n"):
            name, equals, value = line.partition(" = ")
            if equals:
                self.named_metadata[name] = value
        for piece in f"\n{code}\n".split("\n}\n"):
            lines, defines, function = f"\n{piece}".partition("\ndefine ")
            for line in lines.split("\n"):
                self._read(line)
            if defines:
                self.add(f"define {function}\n}}")

    def _read(self, line: str) -> None:
        key, _, value = line.partition(" = ")
        if line.startswith(("@", "declare ")):
            self.add(line)
        elif line.startswith("%"):
            self.types[key] = value.removeprefix("type ")
        elif line.startswith("attributes "):
            self.attributes[key.removeprefix("attributes ")] = value[1:-1].strip()
        elif line.startswith("module asm "):
            self.assembly.append(line.removeprefix("module asm "))
        elif line.startswith(("target ", "source_filename ")):
            self.settings[key] = value
        elif line.startswith("$"):
            self.comdats.append(line)

    def __str__(self) -> str:
        lines = [
            *(f"{key} = {value}" for key, value in self.settings.items()),
            *(f"module asm {text}" for text in self.assembly),
            *(f"{name} = type {body}" for name, body in self.types.items()),
            *self.comdats,
            *(item.text for item in self.globals.values()),
            *(f"attributes {n} = {{ {body} }}" for n, body in self.attributes.items() if body),
            *(f"{name} = {value}" for name, value in self.named_metadata.items()),
        ]
        return "\n".join([*lines, self.metadata, ""])

    def add(self, text: str) -> Global:
        item = Global(text)
        self.globals[item.name] = item
        return item

    def functions(self, containing: str = "") -> list[Global]:
        """The defined functions, or only those whose text has `containing` in it."""
        items = self.globals.values()
        return [f for f in items if f.text.startswith("define") and containing in f.text]

    def variables(self) -> Iterator[tuple[Global, Variable]]:
        """The defined variables, without LLVM's own lists."""
        for item in list(self.globals.values()):
            if not item.is_function and item.is_definition and not item.name.startswith("llvm."):
                variable = item.variable
                if variable.keyword in ("global", "constant"):
                    yield item, variable

    def attributes_of(self, function: Global) -> str:
        group = re.search(r" (#\d+)", function.header)
        return self.attributes.get(group[1], "") if group else ""

    def set_attributes(self, function: Global, attributes: str) -> None:
        """Give one function that has an attribute group a group of its own."""
        group = f"#{max(int(name[1:]) for name in self.attributes) + 1}"
        self.attributes[group] = attributes
        function.text = re.sub(r" #\d+", f" {group}", function.text, count=1)

    def edit(self, change: Callable[[str], str]) -> None:
        """Apply a change to all text that can mention a global."""
        items, self.globals = self.globals.values(), {}
        for item in items:
            self.add(change(item.text))
        self.metadata = change(self.metadata)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.types)

    def nodes(self) -> dict[str, str]:
        """The numbered metadata, by number."""
        lines = (line.partition(" = ") for line in self.metadata.split("\n") if line)
        return {name[1:]: value for name, _, value in lines}

    def set_nodes(self, nodes: dict[str, str]) -> None:
        self.metadata = "".join(f"\n!{number} = {value}" for number, value in nodes.items())

    def take_used_nodes(self, nodes: Mapping[str, str]) -> None:
        texts = [*self.named_metadata.values(), *(item.text for item in self.globals.values())]
        used: set[str] = set()
        while found := set(_NODE.findall("\n".join(texts))) - used:
            used |= found
            texts = [nodes[number] for number in found]
        self.set_nodes({number: nodes[number] for number in sorted(used, key=int)})
