"""C++ objects passed by value.

For NVPTX, clang passes every class as `byval`, a copy of its bytes. One with a copy constructor or
a destructor has to be passed in place, as on every other target: otherwise the callee moves from
its copy, the caller destroys the original, and a `unique_ptr` frees twice.

The optimiser would build on that mistake, so C++ is compiled with marks.CXX_FLAGS and optimised
only once it is repaired. They also mark the classes that can be copied as bytes, with `noalias`.
"""

import re

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import NAME
from ptxtool.legalize.marks import OBJECTS_IN_PLACE

_MARK = f'"{OBJECTS_IN_PLACE}"'
_LINE = re.compile(r"^.* byval\(%.*\)[^#\n]* (#\d+).*", re.MULTILINE)
_CLASS = re.compile(rf"\bptr((?: (?!noalias )\w+)*) byval\(%{NAME}\)")


def repair(module: Module) -> bool:
    """True if the module was compiled with those flags."""
    marked = {group for group, text in module.attributes.items() if _MARK in text}
    if not marked:
        return False

    def in_place(line: re.Match[str]) -> str:
        # A kernel's arguments are bytes from the host, whatever their type.
        keep = line[1] not in marked or " ptx_kernel " in line[0]
        return line[0] if keep else _CLASS.sub(r"ptr\1", line[0])

    for item in module.globals.values():
        if " byval(%" in item.text:
            item.text = _LINE.sub(in_place, item.text)
    for group in marked:
        module.attributes[group] = module.attributes[group].replace(_MARK, "").strip()
    return True
