"""A module's metadata. A reference to a node is spelt as in the text: `!12`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from ptxtool.ir.syntax import replace_globals, split, unquote

REFERENCE = re.compile(r"!\d+")


class Node(NamedTuple):
    """`!DIFile(filename: "a.c", ...)`. A missing node has no kind and no fields."""

    kind: str
    fields: dict[str, str]
    is_distinct: bool = False

    @staticmethod
    def parse(text: str) -> Node:
        head, _, rest = text.partition("(")
        if "{" in head or head.endswith(("DIExpression", "DIArgList")):
            return Node("", {})
        pairs = (each.partition(": ") for each in split(rest[:-1]))
        fields = {name: value for name, _, value in pairs}
        return Node(head.rpartition("!")[2], fields, head.startswith("distinct"))

    def __str__(self) -> str:
        listed = ", ".join(f"{name}: {value}" for name, value in self.fields.items())
        return f"{'distinct ' * self.is_distinct}!{self.kind}({listed})"

    def get(self, name: str) -> str:
        return self.fields.get(name, "")

    def string(self, name: str) -> str:
        return unquote(self.get(name))

    def has_flag(self, flag: str) -> bool:
        return flag in f"{self.get('flags')} {self.get('spFlags')}".split()

    def changed(self, **fields: str) -> Node:
        """An empty value removes a field."""
        return self._replace(fields={k: v for k, v in (self.fields | fields).items() if v})

    def without(self, *names: str) -> Node:
        return self.changed(**dict.fromkeys(names, ""))


class Metadata:
    def __init__(self, text: str = "") -> None:
        pairs = (line.partition(" = ") for line in text.split("\n") if line)
        self.texts = {reference: value for reference, _, value in pairs}
        names = [name for name in self.texts if not name[1].isdigit()]
        self.named = {name[1:]: REFERENCE.findall(self.texts.pop(name)) for name in names}
        self._next = 0

    def __str__(self) -> str:
        named = (f"!{name} = !{{{', '.join(nodes)}}}" for name, nodes in self.named.items())
        return "\n".join([*named, *(f"{node} = {text}" for node, text in self.texts.items())])

    def __getitem__(self, reference: str) -> Node:
        return Node.parse(self.texts.get(reference, "{"))

    def __setitem__(self, reference: str, node: Node | str) -> None:
        self.texts[reference] = str(node)

    def add(self, node: Node | str) -> str:
        self._next = self._next or 1 + max((int(each[1:]) for each in self.texts), default=-1)
        self[f"!{self._next}"] = node
        self._next += 1
        return f"!{self._next - 1}"

    def items(self, reference: str) -> list[str]:
        """Of a list, such as `!{i32 1, !"name", !4}`."""
        return split(self.texts.get(reference, "").partition("{")[2][:-1])

    def of_kind(self, kind: str, *, distinct_only: bool = False) -> Iterator[tuple[str, Node]]:
        starts = (f"distinct !{kind}(", *[f"!{kind}("] * (not distinct_only))
        found = [each for each, text in self.texts.items() if text.startswith(starts)]
        return ((each, self[each]) for each in found)

    def units(self) -> list[tuple[str, Node]]:
        return [(each, self[each]) for each in self.named.get("llvm.dbg.cu", ())]

    @property
    def has_types(self) -> bool:
        """Full debug information, and not just lines."""
        return any(unit.get("emissionKind") == "FullDebug" for _, unit in self.units())

    def flags(self) -> dict[str, str]:
        """The node of each module flag, by its name."""
        listed = self.named.get("llvm.module.flags", ())
        return {unquote(self.items(each)[1][1:]): each for each in listed}

    def flag(self, name: str) -> str:
        """A module flag's number, if it has one."""
        node = self.flags().get(name)
        return self.items(node)[2].rpartition(" ")[2] if node else ""

    def rebind(self, replacement: Callable[[str], str | None]) -> None:
        for reference, text in self.texts.items():
            if "@" in text:
                self.texts[reference] = replace_globals(text, replacement)

    def used_by(self, texts: Iterable[str], changed: Mapping[str, str] = {}) -> Metadata:
        """A copy, with only the nodes that these texts or a name lead to, some of them changed."""
        used = dict(changed)
        texts = [*texts, *changed.values(), *map(" ".join, self.named.values())]
        while found := set(REFERENCE.findall("\n".join(texts))) - used.keys():
            texts = [self.texts[each] for each in found]
            used.update(zip(found, texts, strict=True))
        result = Metadata()
        result.named = {name: list(nodes) for name, nodes in self.named.items()}
        result.texts = {each: used[each] for each in sorted(used, key=lambda each: int(each[1:]))}
        return result
