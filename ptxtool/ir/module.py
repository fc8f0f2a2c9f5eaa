"""A module as sealed text, cut into the pieces that a linker moves and edits."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from ptxtool.ir.constants import Address, NotAnAddressError, aliasee, evaluate
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Data, Global, Variable, is_intrinsic
from ptxtool.ir.instructions import Call
from ptxtool.ir.layout import Layout
from ptxtool.ir.metadata import Metadata
from ptxtool.ir.syntax import replace_globals, unquote
from ptxtool.ir.types import Type
from ptxtool.ir.values import Attributes, Operand
from ptxtool.target.arch import TRIPLE

DATA_LAYOUT = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
HEADER = f'target datalayout = "{DATA_LAYOUT}"\ntarget triple = "{TRIPLE}"\n'
_BEFORE_ATTRIBUTES = ("unnamed_addr", "local_unnamed_addr", "addrspace")


class IrModule:
    def __init__(self, sealed: str) -> None:
        self.load(sealed)

    def load(self, sealed: str) -> None:
        """In place of all that it held."""
        self.__dict__.clear()
        self.settings: dict[str, str] = {}  # source_filename, target triple, target datalayout
        self.types: dict[str, Type] = {}
        self.assembly: list[str] = []  # the strings of `module asm`
        self.comdats: list[str] = []
        self.globals: dict[str, Global] = {}
        self.attributes: dict[str, Attributes] = {}  # by group, such as #3
        code, _, metadata = sealed.partition("\n!")
        self.metadata = Metadata(metadata and f"!{metadata}")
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
            self.types[key] = Type(value.removeprefix("type "))
        elif line.startswith("attributes "):
            self.attributes[key.removeprefix("attributes ")] = Attributes.parse(value[1:-1])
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
        ]
        return "\n".join([*lines, str(self.metadata), ""])

    @property
    def source(self) -> str:
        """Debug information knows better: on a distcc worker, the source has a random name."""
        files = [self.metadata[unit.get("file")] for _, unit in self.metadata.units()]
        own = files[0].get("filename") if len(files) == 1 else ""
        return unquote(own or self.settings.get("source_filename", ""))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.types)

    def add(self, text: str) -> Global:
        item = Data(text) if text.startswith("@") else Function(text)
        self.globals[item.name] = item
        return item

    def declare(self, result: str, name: str, parameters: Sequence[str]) -> None:
        if name not in self.globals:
            self.add(f"declare {result} @{name}({', '.join(parameters)})")

    def constant_string(self, pointer: Operand) -> bytes | None:
        """What it points to the start of, if nothing can change that."""
        try:
            address = evaluate(pointer.type, pointer.value, self.layout)
        except NotAnAddressError:
            return None
        if not isinstance(address, Address) or address.offset:
            return None
        item, variable = self.globals[address.name], self.variable(address.name)
        is_fixed = item.is_local or item.linkage.endswith("_odr")
        return variable.string if is_fixed and variable and variable.keyword == "constant" else None

    def function(self, name: str) -> Function | None:
        item = self.globals.get(name)
        return item if isinstance(item, Function) else None

    def variable(self, name: str) -> Variable | None:
        item = self.globals.get(name)
        return item.variable if isinstance(item, Data) else None

    def functions(self, *, declared_too: bool = False) -> list[Function]:
        starts = ("define", "declare") if declared_too else "define"
        items = self.globals.values()
        return [f for f in items if isinstance(f, Function) and f.text.startswith(starts)]

    def data(self) -> list[Data]:
        return [item for item in self.globals.values() if isinstance(item, Data)]

    def variables(self) -> Iterator[tuple[Data, Variable]]:
        """The defined variables, without LLVM's own lists."""
        for item in self.data():
            if item.is_definition and not is_intrinsic(item.name):
                variable = item.variable
                if variable.keyword in ("global", "constant"):
                    yield item, variable

    def intrinsics(self, *stems: str) -> list[str]:
        """Those that it declares: `llvm.sin` gives `llvm.sin.f32` and the like."""
        starts = tuple(f"{stem}." for stem in stems)
        return [name for name in self.globals if name in stems or name.startswith(starts)]

    def space_of(self, name: str) -> int:
        """The address space in which its code sees a global."""
        variable = self.variable(name)
        if variable and variable.keyword == "alias":
            return aliasee(variable.value, self.layout).seen_as
        return variable.space if variable else 0

    def attributes_of(self, owner: Function | Call) -> Attributes:
        """With its group spelt out."""
        suffix = owner.suffix if isinstance(owner, Call) else owner.options
        return Attributes(each for word in suffix for each in self.attributes.get(word, [word]))

    def edit_attributes(
        self, function: Function, change: Callable[[Attributes], Attributes]
    ) -> None:
        """Give one function a group of its own."""
        suffix = function.options
        old = next((word for word in suffix if word.startswith("#")), "")
        group = f"#{max((int(name[1:]) for name in self.attributes), default=-1) + 1}"
        self.attributes[group] = change(self.attributes.get(old, Attributes()))
        first = suffix.only(lambda name: name in _BEFORE_ATTRIBUTES)
        function.options = first.plus(group, *suffix.without(old, *_BEFORE_ATTRIBUTES))

    def rename(self, new_name: Callable[[str], str | None]) -> None:
        """Each global for which there is a new name, everywhere."""

        def renamed(name: str) -> str | None:
            return (new := new_name(name)) and f"@{new}"

        items, self.globals = self.globals.values(), {}
        for item in items:
            self.add(replace_globals(item.text, renamed))
        self.metadata.rebind(renamed)

    def drop_unused_metadata(self) -> None:
        texts = (item.text for item in self.globals.values())
        self.metadata = self.metadata.used_by(texts)
