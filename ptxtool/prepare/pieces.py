"""A large input is simplified in pieces, each with a few kernels and copies of all that they use.
So it can have every core, and an edit repeats only the pieces that it reaches."""

import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from copy import copy
from typing import NamedTuple

from ptxtool.ir import llvm
from ptxtool.ir.canonical import canonical
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Global
from ptxtool.ir.metadata import REFERENCE
from ptxtool.ir.module import IrModule
from ptxtool.ir.stand_ins import StandIns
from ptxtool.ir.syntax import GLOBAL
from ptxtool.ir.values import Attributes
from ptxtool.support.graphs import reach

_PIECE = 1 << 16  # in characters of code; less would cost more to cut and join than it saves
_MAY_BE_DROPPED = ("private", "internal", "linkonce", "linkonce_odr", "available_externally")


class _Original(NamedTuple):
    linkage: str
    comdat: Attributes


class Pieces(NamedTuple):
    texts: list[str]
    lines: list[StandIns]
    originals: dict[str, _Original]  # of the definitions, in the input's order

    def joined(self, simplified: Sequence[str]) -> IrModule:
        texts = (own.real_ir(text) for own, text in zip(self.lines, simplified, strict=True))
        module = llvm.text_of(llvm.merge(list(texts)))
        for name, (linkage, comdat) in self.originals.items():
            if (item := module.globals.pop(name, None)) is not None:
                module.globals[name] = item
                if item.is_definition:
                    _restore(item, linkage, comdat)
        _keep_one_unit(module)
        return module


def is_worth_cutting(module: IrModule) -> bool:
    if sum(len(each.text) for each in module.functions()) < 2 * _PIECE:
        return False
    # Each of these ties the definitions together.
    return sum(each.is_kernel for each in module.functions()) > 1 and not (
        module.assembly
        or module.metadata.has_types
        or any(name[1].isdigit() for name in module.types)
        or any("@" in text for text in module.metadata.texts.values())
        or any(each.variable.keyword in ("alias", "ifunc") for each in module.data())
        or any("blockaddress(" in each.text for each in module.globals.values())
    )


def cut(module: IrModule) -> Pieces:
    """Its globals must have names."""
    items = module.globals
    uses = {  # an intrinsic needs no declaration
        name: [other for other in dict.fromkeys(GLOBAL.findall(each.text)) if other in items]
        for name, each in items.items()
    }
    defined = {name: each for name, each in items.items() if each.is_definition}
    roots = [name for name, each in defined.items() if each.linkage not in _MAY_BE_DROPPED]
    live = reach(roots, uses.__getitem__)
    kernels = {each.name for each in module.functions() if each.is_kernel and each.name in live}

    def with_all_they_use(heads: Sequence[str]) -> list[str]:
        own = set(heads)
        return list(
            reach(heads, lambda name: uses[name] if name in own or name not in kernels else ())
        )

    sizes = {k: sum(len(items[name].text) for name in with_all_they_use([k])) for k in kernels}
    groups = [*_grouped(sizes), [name for name in roots if name not in kernels]]
    contents = [(set(heads), with_all_they_use(heads)) for heads in groups if heads]
    counts = Counter(name for _, names in contents for name in names)
    originals = {
        name: _Original(each.linkage, _take_comdat(each)) for name, each in defined.items()
    }
    made = [
        canonical(module, (_text(items[n], n in heads, n in kernels, counts[n] > 1) for n in names))
        for heads, names in contents
    ]
    return Pieces([text for text, _ in made], [lines for _, lines in made], originals)


def _grouped(sizes: dict[str, int]) -> Collection[list[str]]:
    """By the hashes of their names, so that a new kernel leaves the other groups as they were."""
    count = 1 << (sum(sizes.values()) // _PIECE).bit_length()
    groups: dict[object, list[str]] = {}
    for name in sorted(sizes, key=lambda name: (-sizes[name] // _PIECE, name)):
        key = name if sizes[name] >= _PIECE else zlib.crc32(name.encode()) % count
        groups.setdefault(key, []).append(name)
    return groups.values()


def _text(item: Global, is_head: bool, is_kernel: bool, is_shared: bool) -> str:
    """With a linkage under which the pieces' copies become one again."""
    if not item.is_definition:
        return item.text
    item = copy(item)
    if is_kernel and not is_head:
        assert isinstance(item, Function)
        return f"declare {item.signature._replace(suffix=Attributes())}"
    if is_kernel and item.linkage in _MAY_BE_DROPPED:
        item.linkage = "external"
    elif item.is_local and is_shared:
        item.linkage = "linkonce_odr"
    elif item.linkage == "external" and not is_head:
        item.linkage = "available_externally"
    return item.text


def _take_comdat(item: Global) -> Attributes:
    """A merge would drop what is left of a group in one piece, for what is left in another."""
    if " comdat" not in item.text.partition("\n")[0]:
        return Attributes()
    options = item.options
    item.options = options.without("comdat")
    return options.only("comdat".__eq__)


def _restore(item: Global, linkage: str, comdat: Attributes) -> None:
    if item.linkage != linkage:
        item.linkage = linkage
    if comdat:
        item.options = item.options.plus(*comdat)


def _keep_one_unit(module: IrModule) -> None:
    nodes = module.metadata
    firsts: dict[str, str] = {}
    same = {each: firsts.setdefault(nodes.texts[each], each) for each, _ in nodes.units()}
    for node, text in nodes.texts.items():
        if "unit: " in text:
            nodes[node] = REFERENCE.sub(lambda found: same.get(found[0], found[0]), text)
    for name, listed in nodes.named.items():
        nodes.named[name] = list(dict.fromkeys(same.get(each, each) for each in listed))
