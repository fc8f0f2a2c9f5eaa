"""Blocks that nothing leads to. Unoptimised code has them, and what they mention must not count:
what links in Release has to link in Debug."""

import re

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import NAME, split

_LABEL = re.compile(rf"\n({NAME}):")
_SUCCESSOR = re.compile(rf"label %({NAME})")


def repair(module: Module) -> None:
    for function in module.functions():
        start, *rest = _LABEL.split(function.text.removesuffix("\n}"))
        if rest and "\n" not in start:  # the entry block has a name
            start, rest = f"{start}\n{rest[0]}:{rest[1]}", rest[2:]
        blocks = dict(zip(rest[::2], rest[1::2], strict=True))
        dead, reached = dict(blocks), [start]
        for block in reached:
            reached += [dead.pop(to) for to in _SUCCESSOR.findall(block) if to in dead]
        if dead:
            kept = "".join(
                f"\n{name}:{block}" for name, block in blocks.items() if name not in dead
            )
            function.text = _without_edges_from(set(dead), f"{start}{kept}\n}}")


def _without_edges_from(dead: set[str], function: str) -> str:
    def prune(phi: re.Match[str]) -> str:
        live = [edge for edge in split(phi[2]) if edge.rpartition(" %")[2][:-2] not in dead]
        return phi[1] + ", ".join(live)

    return re.sub(r"( = phi .*?)(\[ .*)", prune, function)
