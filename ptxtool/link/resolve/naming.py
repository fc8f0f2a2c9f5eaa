"""Give each definition one name that PTX can spell and that nothing else in the link has."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

from ptxtool.legalize.symbols import names
from ptxtool.link.resolve.program import Definition, Program
from ptxtool.prepare.summary import KERNEL, LOCAL
from ptxtool.support.cache import key_of


def assign_names(program: Program, exports: Collection[str]) -> Iterator[str]:
    """Yields a warning for each name that the host could have looked up, and now cannot."""
    taken: set[str] = set()
    for definition in program.live:
        if not definition.is_ir and (definition.unit or definition.symbol.is_code):
            taken.add(definition.name)

    def rename(definition: Definition, name: str) -> None:
        # Tagged by the name of its source, so that no edit changes it.
        tag = key_of(definition.unit.summary.source)[:6] if definition.unit else "extern"
        choices = (names.respelt(name, f"{tag}{n or ''}") for n in count())
        definition.name = next(choice for choice in choices if choice not in taken)

    for_the_host = {d: name for d, name in program.host_names.items() if d.is_ir}
    kernels = {name for each, name in for_the_host.items() if each.symbol.kind == KERNEL}
    for definition in sorted(for_the_host, key=lambda each: each.symbol.linkage == LOCAL):
        definition.name = name = for_the_host[definition]
        # Tools know a kernel's parameters by name too, so a variable gives way to one.
        yields = definition.symbol.kind != KERNEL and name not in exports
        clashes = name in taken or (yields and names.parameter_of(name) in kernels)
        if clashes or not names.can_spell(name):
            rename(definition, name)
            if definition.symbol.linkage != LOCAL or definition.symbol.kind == KERNEL:
                cause = "another symbol has that name" if clashes else "PTX cannot spell it"
                yield f"the host will find '{name}' as '{definition.name}': {cause}"
        taken.add(definition.name)

    rest = [
        each
        for each in program.live
        if each not in for_the_host and (each.is_ir or not (each.unit or each.symbol.is_code))
    ]
    wanted = Counter(each.symbol.name for each in rest)
    for definition in rest:
        definition.name = name = definition.symbol.name
        contested = wanted[name] > 1 and definition.symbol.linkage == LOCAL
        contested |= program.is_executable and definition.is_librarys_replica
        if contested or name in taken or not names.is_safe(name):
            rename(definition, name)
        taken.add(definition.name)

    for alias in program.lost_aliases:
        real = alias.symbol.addresses[0]
        yield f"the host cannot find '{alias.symbol.name}', as PTX has no aliases; use '{real}'"
