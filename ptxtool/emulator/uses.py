"""What a kernel can reach, by its calls and through pointers."""

import re
from functools import cached_property

from ptxtool.formats.ptx.declarations import NAME
from ptxtool.formats.ptx.lines import function_at
from ptxtool.formats.ptx.module import Function, PtxModule
from ptxtool.support.graphs import reach

_NAMES = re.compile(rf"(?<![\w$%.]){NAME}")
_INDIRECT_CALL = re.compile(r"\.call(?:prototype|targets)\b")
_ORDERED = re.compile(
    r"(?<![\w$.])(?:(?:atom|red)|(?:ld|st)[\w.:]*?\.(?:volatile|relaxed|acquire|release|mmio|cv))"
    r"\.[\w.:]*"
)


class Uses:
    def __init__(self, module: PtxModule, kernel: Function) -> None:
        self._module, self._kernel = module, kernel
        self._names: set[str] = set()

    @cached_property
    def _functions(self) -> list[Function]:
        return list(reach([self._kernel], self._callees))

    def _text(self, function: Function) -> str:
        return self._module.text[function.body.start : function.body.stop] if function.body else ""

    def _callees(self, function: Function) -> list[Function]:
        functions, text = self._module.functions, self._text(function)
        names = {self._module.aliases.get(name, name) for name in set(_NAMES.findall(text))}
        self._names |= names
        found = functions if _INDIRECT_CALL.search(text) else names & functions.keys()
        return [functions[name] for name in sorted(found) if not functions[name].is_kernel]

    def has_variable(self, name: str) -> bool:
        owner, inner, _ = name.partition("::")
        is_inside = any(each.name == owner for each in self._functions)
        return is_inside if inner else name in self._names

    def calls_to(self, site: int) -> tuple[list[int], list[int]]:
        """The site, and then the calls that lead to it, as far as the code tells. Where several
        could, the first of them is last, and the others are apart."""
        path, text = [site], self._module.text
        while len(path) < len(self._functions):
            name = re.escape(function_at(self._module, path[-1]).name)
            call = re.compile(rf"(?<![\w$.])call(?:\.uni)?\s*(?:\([^)]*\)\s*,\s*)?{name}\s*[,;]")
            bodies = [each.body for each in self._functions if each.body]
            found = [
                at.start() for body in bodies for at in call.finditer(text, body.start, body.stop)
            ]
            path += found[:1]
            if len(found) != 1:
                return path, found[1:]
        return path, []

    @cached_property
    def has_independent_blocks(self) -> bool:
        """Then the order of its blocks cannot show, unless they race."""
        return all(
            each.body is not None
            and all(".shared" in op for op in _ORDERED.findall(self._text(each)))
            for each in self._functions
        )
