"""Declarations of variables, registers and parameters, which share one syntax."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from ptxtool.formats.ptx.literals import Unreadable, integer

NAME = r"[A-Za-z_$%][\w$]*"
SPACES = ("global", "const", "shared", "local", "param", "reg")

_QUALIFIER = re.compile(r"\s*\.(?:align\s+(\w+)|attribute\s*\((?:[^()]|\([^()]*\))*\)|(\w+))")
_DECLARATOR = re.compile(rf"\s*({NAME})\s*(?:<\s*(\d+)\s*>)?((?:\s*\[[^\]]*\])*)\s*")
_TYPE = re.compile(r"pred|(?:[bsuf]|bf)(8|16|32|64|128)(x2)?")
_LINKAGES = {"visible", "weak", "common", "extern"}


class Declaration(NamedTuple):
    name: str
    space: str
    type: str  # of one element
    bits: int  # of one element
    shape: tuple[int, ...]  # array bounds, then the vector width; 0 stands for []
    align: int
    copies: int | None = None  # %r<8> declares %r0 to %r7
    extern: bool = False
    pointer: bool = False
    initialiser: str = ""
    is_managed: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.bits // 8


@lru_cache(maxsize=512)  # every call site declares the same few parameters
def read_declarations(text: str) -> tuple[Declaration, ...]:
    """What one statement declares: `.reg .b32 a, b` or `.global .u8 x[2] = {1, 2}`."""
    head, _, initialiser = text.partition("=")
    words: list[str] = []
    align = at = 0
    while match := _QUALIFIER.match(head, at):
        at = match.end()
        if match[2]:
            words.append(match[2])
        elif match[1] and "ptr" not in words:  # after .ptr it describes the pointee
            align = integer(match[1])
    space, *rest = [word for word in words if word not in _LINKAGES] or [""]
    element = next(filter(None, map(_TYPE.fullmatch, rest)), None)
    declarators = [_DECLARATOR.fullmatch(part) for part in head[at:].split(",")]
    if space not in SPACES or not element or not all(declarators) or align & (align - 1):
        raise Unreadable(f"cannot read the declaration '{' '.join(head.split())[:80]}'")
    bits = int(element[1] or 1) * (2 if element[2] else 1)
    vector = tuple(int(word[1]) for word in rest if word in ("v2", "v4", "v8"))
    return tuple(
        Declaration(
            name=match[1],
            space=space,
            type=element[0],
            bits=bits,
            shape=_bounds(match[3]) + vector,
            align=align or max(1, math.prod(vector) * bits // 8),
            copies=int(match[2]) if match[2] else None,
            extern="extern" in words,
            pointer="ptr" in words,
            initialiser=initialiser.strip(),
            is_managed=".managed" in head,
        )
        for match in filter(None, declarators)
    )


def read_parameters(text: str) -> tuple[Declaration, ...]:
    return tuple(read_declarations(part.strip())[0] for part in text.split(",") if part.strip())


def _bounds(text: str) -> tuple[int, ...]:
    bounds = tuple(integer(bound.strip() or "0") for bound in re.findall(r"\[(.*?)\]", text))
    if any(bound < 0 for bound in bounds):
        raise Unreadable(f"an array cannot have the size {text.strip()}")
    return bounds
