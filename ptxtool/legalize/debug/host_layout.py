"""Types that a kernel shares with the host, and that the host's compiler lays out differently.

A GPU's `long double` is a `double`, and its std:: is libc++ where the host has libstdc++. Only
debug information describes what a pointer leads to, so optimised code is compiled with the types
too, and they are dropped once they have been read.
"""

import re
from collections.abc import Iterator

from ptxtool.ir.function import Function
from ptxtool.ir.globals import Global
from ptxtool.ir.metadata import Metadata, Node
from ptxtool.ir.module import IrModule
from ptxtool.legalize.debug import debug_info
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.marks import SHARED_TYPES, SHARED_TYPES_ONLY

# The same in both libraries, if their template arguments are. A test compares them with g++'s.
_ALIKE = re.compile(
    r"(pair|array|complex|optional|span|initializer_list|reference_wrapper|bitset|atomic"
    r"|vector(?!<bool)|unique_ptr(?=<.*default_delete<)|__wrap_iter|chrono::duration"
    r"|chrono::time_point(?!<[\w:]*system_clock)|linear_congruential_engine"
    r"|(uniform_int|uniform_real|normal)_distribution)<"
)
_DIFFERENT_TYPEDEF = re.compile(
    r"std::chrono::(days|weeks|months|years)|va_list|(sig)?jmp_buf|fenv_t|regex_t"
)


_CLASSES = ("DW_TAG_class_type", "DW_TAG_structure_type", "DW_TAG_union_type")
_OUTSIDE_NAMES = ("", "DIFile", "DICompileUnit", "DISubprogram", "DILexicalBlock")


def _marks(module: IrModule) -> set[str]:
    return {unit.string("flags") for _, unit in module.metadata.units()}


def findings(module: IrModule) -> Iterator[Finding]:
    types = _Types(module.metadata)
    for item in (
        module.globals.values() if _marks(module) & {SHARED_TYPES, SHARED_TYPES_ONLY} else ()
    ):
        may_be_shared = item.is_definition and (not isinstance(item, Function) or item.is_kernel)
        if may_be_shared and (path := types.first_difference(item.debug_node)):
            yield _finding(item, *path)


def forget_types(module: IrModule) -> None:
    if _marks(module) == {SHARED_TYPES_ONLY}:
        debug_info.keep_only_lines(module)


def _finding(item: Global, name: str, *members: str) -> Finding:
    inside = f" (in {', in '.join(members)})" if members else ""
    shared = f"{name}{inside}".replace("{", "{{").replace("}", "}}")
    instead = "double" if name == "long double" else "a struct of your own, or cuda::std::"
    hide = "pass it as void*" if isinstance(item, Function) else "make it static"
    return Finding(
        item.name,
        0,
        f"{{}} shares {shared} with the host, which lays it out differently",
        f"use {instead}; if only device code touches it, {hide}, or link with --no-layout-check",
        only_if_shared=True,
    )


class _Types:
    def __init__(self, nodes: Metadata) -> None:
        self._nodes = nodes
        self._alike: set[str] = set()

    def first_difference(self, start: str) -> list[str]:
        """The name of such a type, then the members that it is in."""
        waiting: list[tuple[str, list[str]]] = [(start, [])]
        seen = set()
        while waiting:
            reference, path = waiting.pop()
            if reference in seen or reference in self._alike:
                continue
            seen.add(reference)
            node = self._nodes[reference]
            if self._differs(node):
                return [self._name(node), *path]
            if node.get("tag") == "DW_TAG_member" and node.get("name"):
                path = [self._name(node), *path]
            waiting += [(each, path) for each in reversed(self._parts(node))]
        self._alike |= seen
        return []

    def _differs(self, node: Node) -> bool:
        if node.get("tag") == "DW_TAG_typedef":
            return bool(_DIFFERENT_TYPEDEF.fullmatch(self._name(node)))
        if not self._is_stds_class(node):
            return node.kind == "DIBasicType" and node.string("name") == "long double"
        name = self._name(node).removeprefix("std::")
        if name.startswith("atomic<"):  # libc++ rounds an odd size up
            sizes = (self._nodes[each].get("size") for each in self._parts(node))
            return any(int(size).bit_count() > 1 for size in sizes if size)
        return not _ALIKE.match(name) and not self._is_empty(node)

    def _parts(self, node: Node) -> list[str]:
        nodes = self._nodes
        if node.kind == "DISubprogram":  # the kernel, or else a member function
            return nodes.items(nodes[node.get("type")].get("types")) if node.get("unit") else []
        if self._is_stds_class(node):
            arguments = [] if self._is_empty(node) else nodes.items(node.get("templateParams"))
            return [nodes[each].get("type") for each in arguments]
        if node.has_flag("DIFlagStaticMember"):
            return []
        return [*map(node.get, ("var", "type", "baseType")), *nodes.items(node.get("elements"))]

    def _is_stds_class(self, node: Node) -> bool:
        return node.get("tag") in _CLASSES and self._name(node).startswith("std::")

    def _is_empty(self, node: Node) -> bool:
        if node.get("size") != "8":
            return False
        for part in (self._nodes[each] for each in self._nodes.items(node.get("elements"))):
            if part.get("tag") == "DW_TAG_member" and not part.has_flag("DIFlagStaticMember"):
                return False
            if part.get("tag") == "DW_TAG_inheritance":
                while part.kind == "DIDerivedType":
                    part = self._nodes[part.get("baseType")]
                if not self._is_empty(part):
                    return False
        return True

    def _name(self, node: Node) -> str:
        names = []
        while node.kind not in _OUTSIDE_NAMES:
            names.append(node.string("name"))
            node = self._nodes[node.get("scope")]
        return "::".join(filter(None, reversed(names))).replace("std::__1::", "std::")
