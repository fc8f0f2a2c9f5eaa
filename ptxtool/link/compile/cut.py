"""Cut a slice out of its input's text."""

from copy import copy
from functools import lru_cache

from ptxtool.ir.constants import Address, aliasee
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import Global, Module
from ptxtool.ir.syntax import replace_globals, spell
from ptxtool.legalize import debug_info, prototypes
from ptxtool.link.read.summarize import is_built_in
from ptxtool.link.split.partitions import LENT
from ptxtool.link.split.slices import Binding, Slice


@lru_cache(maxsize=16)
def _whole(text: bytes, debug_level: str) -> tuple[Module, dict[str, str]]:
    """A large input is cut for many partitions, and read once in each worker."""
    module = Module(text.decode())
    debug_info.apply_policy(module, debug_level)
    return module, module.nodes()


def cut(text: bytes, piece: Slice, debug_level: str) -> Module:
    """Definitions stay external, so that slices can be merged. Any symbol that the link did not
    bind is mentioned only by debug information, and becomes null."""
    whole, nodes = _whole(text, debug_level)
    module, original = copy(whole), whole.globals
    module.globals = {}
    uses = {spell(name): f"@{spell(final)}" for name, final in piece.names.items()}
    declarations = {}
    for name, binding in piece.bindings.items():
        if binding:
            local = original[spell(name)]
            uses[local.name] = _use(_space(local, whole.layout), binding)
            declarations[spell(binding.name)] = _declaration(local, binding)

    def rebind(text: str) -> str:
        return replace_globals(text, lambda n: None if is_built_in(n) else uses.get(n, "null"))

    to_adapt = {name: b.declaration for name, b in piece.bindings.items() if b and b.adapt_calls}
    taken = {spell(name): name for name in piece.roles}
    for item in original.values():
        if item.name in taken:
            name, item = taken[item.name], copy(item)
            for callee, declaration in to_adapt.items() if item.is_function else ():
                prototypes.adapt(item, callee, declaration)
            linkage = "available_externally" if piece.roles[name] == LENT else ""
            # Its own name may stand for another definition, if only an alias keeps this one.
            before, _, after = item.with_linkage(linkage).partition(f"@{item.name}")
            module.add(f"{before}@{spell(piece.names[name])}{rebind(after)}")
        elif item.is_function and is_built_in(item.name):
            module.add(item.text)
    for name, declaration in declarations.items():
        if name not in module.globals:
            module.add(declaration)
    module.take_used_nodes(debug_info.without_absent_variables(module, nodes))
    module.metadata = rebind(module.metadata)
    return module


def _space(local: Global, layout: Layout) -> int:
    if local.is_function:
        return 0
    variable = local.variable
    return (
        aliasee(variable.value, layout).seen_as if variable.keyword == "alias" else variable.space
    )


def _use(own: int, binding: Binding) -> str:
    space = binding.space if binding.declaration else own
    return str(Address(spell(binding.name), space, binding.offset, seen_as=own))


def _declaration(local: Global, binding: Binding) -> str:
    if binding.declaration:
        return binding.declaration.replace("@_", f"@{spell(binding.name)}", 1)
    return local.with_linkage("" if local.is_function else "external")
