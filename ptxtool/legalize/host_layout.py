"""Types that a kernel shares with the host, and that the host's compiler lays out differently.

A GPU's `long double` is a `double`, and its std:: is libc++ where the host has libstdc++. Only
debug information describes what a pointer leads to, so optimised code is compiled with the types
too, and they are dropped once they have been read.
"""

import re

from ptxtool.ir.locations import field
from ptxtool.ir.module import Global, Module
from ptxtool.ir.syntax import unquote
from ptxtool.legalize import debug_info
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.marks import SHARED_TYPES, SHARED_TYPES_ONLY

# The same in both libraries, if their template arguments are. A test compares them with g++'s.
_ALIKE = re.compile(
    r"(pair|array|complex|optional|span|initializer_list|reference_wrapper|bitset|atomic"
    r"|vector(?!<bool)|unique_ptr(?=<.*default_delete<)|__wrap_iter|chrono::duration"
    r"|chrono::time_point(?!<[\w:]*system_clock)|linear_congruential_engine"
    r"|(uniform_int|uniform_real|normal)_distribution)<"
)
_ATTACHED = re.compile(r"!dbg !(\d+)")
_DIFFERENT_TYPEDEF = re.compile(
    r"std::chrono::(days|weeks|months|years)|va_list|(sig)?jmp_buf|fenv_t|regex_t"
)


def findings(module: Module) -> list[Finding]:
    if f'flags: "{SHARED_TYPES}' not in module.metadata:
        return []
    types, found = _Types(module.nodes()), []
    for item in module.globals.values():
        attached = (item.is_kernel or not item.is_function) and _ATTACHED.search(item.header)
        if attached and (path := types.first_difference(attached[1])):
            found.append(_finding(item, *path))
    if f'flags: "{SHARED_TYPES_ONLY}"' in module.metadata:
        debug_info.forget_types(module)
    return found


def _finding(item: Global, name: str, *members: str) -> Finding:
    inside = f" (in {', in '.join(members)})" if members else ""
    shared = f"{name}{inside}".replace("{", "{{").replace("}", "}}")
    instead = "double" if name == "long double" else "a struct of your own, or cuda::std::"
    hide = "pass it as void*" if item.is_function else "make it static"
    return Finding(
        unquote(item.name),
        0,
        f"{{}} shares {shared} with the host, which lays it out differently",
        f"use {instead}; if only device code touches it, {hide}, or link with --no-layout-check",
    )


class _Types:
    def __init__(self, nodes: dict[str, str]) -> None:
        self.nodes = nodes
        self._alike: set[str] = set()

    def first_difference(self, start: str) -> list[str]:
        """The name of such a type, then the members that it is in."""
        waiting: list[tuple[str, list[str]]] = [(start, [])]
        seen = set()
        while waiting:
            number, path = waiting.pop()
            if number not in self.nodes or number in seen or number in self._alike:
                continue
            seen.add(number)
            node = self.nodes[number]
            if self._differs(node):
                return [self._name(node), *path]
            if "DW_TAG_member" in node and field(node, "name"):
                path = [self._name(node), *path]
            waiting += [(each, path) for each in reversed(self._parts(node))]
        self._alike |= seen
        return []

    def _differs(self, node: str) -> bool:
        if "DW_TAG_typedef" in node:
            return bool(_DIFFERENT_TYPEDEF.fullmatch(self._name(node)))
        if not self._is_stds_class(node):
            return node.startswith("!DIBasicType") and self._name(node) == "long double"
        name = self._name(node).removeprefix("std::")
        if name.startswith("atomic<"):  # libc++ rounds an odd size up
            sizes = (field(self.nodes.get(each, ""), "size") for each in self._parts(node))
            return any(int(size).bit_count() > 1 for size in sizes if size)
        return not _ALIKE.match(name) and not self._is_empty(node)

    def _parts(self, node: str) -> list[str]:
        if "DISubprogram(" in node:
            return self._listed(self.nodes[field(node, "type")], "types") if "unit:" in node else []
        if self._is_stds_class(node):
            arguments = [] if self._is_empty(node) else self._listed(node, "templateParams")
            return [field(self.nodes[each], "type") for each in arguments]
        if "DIFlagStaticMember" in node or "DISubroutineType(" in node:
            return []
        return [*(field(node, name) for name in ("var", "type", "baseType")), *self._listed(node)]

    def _is_stds_class(self, node: str) -> bool:
        is_class = re.search(r"DW_TAG_(class|structure|union)_type", node)
        return bool(is_class) and self._name(node).startswith("std::")

    def _is_empty(self, node: str) -> bool:
        if field(node, "size") != "8":
            return False
        for each in (self.nodes[number] for number in self._listed(node)):
            if "DW_TAG_member" in each and "DIFlagStaticMember" not in each:
                return False
            if "DW_TAG_inheritance" in each:
                while "DICompositeType(" not in each:
                    each = self.nodes[field(each, "baseType")]
                if not self._is_empty(each):
                    return False
        return True

    def _listed(self, node: str, name: str = "elements") -> list[str]:
        return re.findall(r"!(\d+)", self.nodes.get(field(node, name), ""))

    def _name(self, node: str) -> str:
        names = []
        while node and not re.search(r"DI(File|CompileUnit|Subprogram|LexicalBlock)\(", node):
            names.append(unquote(field(node, "name")))
            node = self.nodes.get(field(node, "scope"), "")
        return "::".join(filter(None, reversed(names))).replace("std::__1::", "std::")
