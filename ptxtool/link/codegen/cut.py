"""Cut a slice out of its input's text."""

from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import islice

from ptxtool.ir.constants import Address
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Global
from ptxtool.ir.lines import lines_of, without_lines
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import spell
from ptxtool.link.codegen import debug_share
from ptxtool.link.split.partitions import LENT
from ptxtool.link.split.slices import Binding, Slice
from ptxtool.prepare.describe import is_built_in


@lru_cache(maxsize=16)
def _whole(text: bytes) -> IrModule:
    """A large input is cut for many partitions, and read once in each worker."""
    return IrModule(text.decode())


def cut(text: bytes, piece: Slice, lines: Iterator[int]) -> IrModule:
    """Definitions stay external, so that slices can be merged. Each takes its share of `lines`."""
    whole = _whole(text)
    module = copy(whole)
    module.globals, module.attributes = {}, dict(whole.attributes)
    uses = {spell(name): f"@{spell(each.name)}" for name, each in piece.taken.items()}
    declarations = {}
    for name, binding in piece.bindings.items():
        local = whole.globals[spell(name)]
        uses[local.name] = _use(whole.space_of(local.name), binding) if binding else "null"
        if binding:
            declarations[spell(binding.name)] = _declaration(local, binding)

    def in_code(name: str) -> str | None:
        if is_built_in(name):
            if name in whole.globals:  # LLVM declares an intrinsic for us
                declarations[name] = whole.globals[name].text
            return None
        assert name in uses, f"the link did not bind {name}"
        return uses[name]

    def in_debug_information(name: str) -> str:
        """It alone may mention what the partition does not have."""
        return f"@{name}" if name in uses else "null"

    for name, taken in piece.taken.items():
        item = copy(whole.globals[spell(name)])
        item.text = item.with_linkage("available_externally" if taken.role == LENT else "")
        if isinstance(item, Function):
            item.rebind_debug_records(in_debug_information)
        item.rebind(in_code)
        # Its own name may stand for another definition, if only an alias keeps this one.
        item.rename(spell(taken.name))
        module.globals[item.name] = item
    for name, declaration in declarations.items():
        if name not in module.globals:
            module.add(declaration)
    if whole.metadata.has_types:
        module.metadata = debug_share.of(module, whole, with_the_rest=piece.is_first)
    else:
        module.drop_unused_metadata()
        _renumber(module, [whole.globals[spell(name)] for name in piece.taken], lines)
    module.metadata.rebind(lambda name: uses.get(name, "null"))
    return module


def _renumber(module: IrModule, definitions: list[Global], lines: Iterator[int]) -> None:
    nodes = module.metadata
    own = [lines_of(each, nodes) for each in definitions]
    nodes.texts = {node: without_lines(text) for node, text in nodes.texts.items()}
    for each in own:
        nodes.texts |= each.with_numbers(list(islice(lines, len(each.numbers))))


def _use(own: int, binding: Binding) -> str:
    space = binding.space if binding.declaration else own
    return str(Address(spell(binding.name), space, binding.offset, seen_as=own))


def _declaration(local: Global, binding: Binding) -> str:
    if binding.declaration:
        return binding.declaration.replace("@_", f"@{spell(binding.name)}", 1)
    if not isinstance(local, Function):
        return local.with_linkage("external")
    # clang declares a kernel as it would any function.
    return local.with_linkage("ptx_kernel" * (binding.is_kernel and not local.is_kernel))
