"""C++ exceptions. Nothing can throw, so the code that would catch or clean up is removed."""

import re

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import NAME, split

THROWING = re.compile(
    r"__cxa_(allocate_exception|throw|rethrow|init_primary_exception)|_Unwind_\w+"
)
NOTE = "a GPU cannot unwind, so device code cannot throw an exception; return an error or abort"

_INVOKE = re.compile(
    rf"^(  (?:%\S+ = )?)invoke (.*) to label (%{NAME}) unwind label %{NAME}(.*)", re.M
)
_LABEL = re.compile(rf"^({NAME}):", re.M)


def repair(module: Module) -> None:
    for function in module.functions(" personality "):
        header = re.sub(rf" personality ptr @{NAME}", "", function.text.partition("\n")[0])
        body = _lower(function.body)
        function.text = f"{header}\n{_without_dead_blocks(body.removesuffix('}'))}}}"


def _lower(body: str) -> str:
    def call_and_branch(invoke: re.Match[str]) -> str:
        location = re.search(r", !dbg !\d+", invoke[4])
        tail = location[0] if location else ""
        return f"{invoke[1]}call {invoke[2]}{tail}\n  br label {invoke[3]}{tail}"

    return _INVOKE.sub(call_and_branch, body)


def _without_dead_blocks(body: str) -> str:
    entry, *rest = _LABEL.split(body)
    blocks = dict(zip(rest[::2], rest[1::2], strict=True))
    dead = dict(blocks)
    reached = [entry if entry.strip() else dead.pop(rest[0])]
    for block in reached:
        reached += [dead.pop(to) for to in re.findall(rf"label %({NAME})", block) if to in dead]

    def prune(phi: re.Match[str]) -> str:
        first, *others = split(phi[2])
        pair_at = first.index("[ ")
        edges = [first[pair_at:], *others]
        live = [edge for edge in edges if edge.rpartition(" %")[2][:-2] not in dead]
        return f"{phi[1]}{first[:pair_at]}{', '.join(live)}"

    kept = "".join(f"{label}:{block}" for label, block in blocks.items() if label not in dead)
    return re.sub(r"( = phi )(.*)", prune, entry + kept)
