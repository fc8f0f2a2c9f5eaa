"""Join PTX modules into one, with everything declared before its first use."""

import re
from collections.abc import Iterator, Sequence

from ptxtool.formats.ptx.results import with_agreed_alignments
from ptxtool.formats.ptx.statements import Statement, identifiers, renamer, statements
from ptxtool.support.graphs import components, is_cycle

_HEADER = ("version", "target", "address_size")
# Apart, since a pattern that starts with fixed text is found many times as fast.
_FILE_NUMBERS = re.compile(r"(\.loc\s+)(\d+)"), re.compile(r"(inlined_at(?<!\winlined_at)\s+)(\d+)")


def merge(modules: Sequence[str]) -> str:
    """The modules have no comments, and unless there is only one, no DWARF but `.debug_str`."""
    files: dict[str, int] = {}
    parts = [list(statements(ptx)) for ptx in modules]
    if len(parts) > 1:
        taken = {s.name for part in parts for s in part if s.linkage}
        parts = [list(_made_distinct(part, n, taken, files)) for n, part in enumerate(parts)]
    everything = with_agreed_alignments([statement for part in parts for statement in part])

    chosen: dict[str, Statement] = {}
    for statement in everything:
        if statement.is_function or statement.is_variable:
            known = chosen.setdefault(statement.name, statement)
            if _strength(statement) > _strength(known):
                chosen[statement.name] = statement
    functions = [s for s in chosen.values() if s.is_function]
    variables = {name: s for name, s in chosen.items() if s.is_variable}
    addressed = {word for s in variables.values() for word in identifiers(s.text[len(s.head) :])}
    return "\n".join(
        [
            *(max((s.text for s in everything if s.kind == kind), key=_age) for kind in _HEADER),
            *(f"{s.head};" for s in functions if s.kind == "func" or s.name in addressed),
            *_in_order(variables),
            *(s.text for s in functions if s.is_definition),
            *(f".file {number} {rest}" for rest, number in files.items()),
            *(s.text for s in everything if _is_trailer(s)),
            "",
        ]
    )


def _strength(statement: Statement) -> int:
    return statement.is_definition * (1 if statement.linkage in ("weak", "common") else 2)


def _age(directive: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", directive)]


def _is_trailer(statement: Statement) -> bool:
    return not (statement.is_function or statement.is_variable or statement.kind in _HEADER)


def _made_distinct(
    part: list[Statement], number: int, taken: set[str], files: dict[str, int]
) -> Iterator[Statement]:
    """Give a module's own symbols, string labels and file numbers a place in the whole."""
    own = {s.name for s in part if s.is_definition and not s.linkage}
    names = {name: f"{name}${number}" for name in sorted(own & taken)}
    taken |= own
    file_numbers = {}
    for statement in part:
        if statement.kind == "file":
            _, old, rest = statement.text.split(None, 2)
            file_numbers[old] = files.setdefault(rest, len(files) + 1)
    renamed = renamer(names)
    for statement in part:
        if statement.kind != "file":
            text = statement.text.replace("$L__info_string", f"$L__info{number}_string")
            for pattern in _FILE_NUMBERS:
                text = pattern.sub(lambda m: f"{m[1]}{file_numbers[m[2]]}", text)
            yield statement._replace(
                name=names.get(statement.name, statement.name),
                head=renamed(statement.head),
                text=renamed(text),
            )


def _in_order(variables: dict[str, Statement]) -> Iterator[str]:
    uses = {
        name: [word for word in identifiers(s.text[len(s.head) :]) if word in variables]
        for name, s in variables.items()
    }
    for group in components(variables, uses.__getitem__):
        if is_cycle(group, uses.__getitem__):
            # Only `.extern` can declare a variable ahead of its definition.
            for name in group:
                yield re.sub(r"^(\.visible\s+)?", ".extern ", variables[name].head) + ";"
        yield from (variables[name].text for name in group)


def with_lines_only(ptx: str) -> str:
    """PTX from elsewhere, as any policy can assemble and merge it."""
    kept = (s for s in statements(ptx) if s.kind != "section" or ".debug_str" in s.head)
    lines = (re.sub(r",\s*debug\b", "", s.text) if s.kind == "target" else s.text for s in kept)
    return "\n".join([*lines, ""])
