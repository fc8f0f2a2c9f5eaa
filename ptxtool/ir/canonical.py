"""Some of a module's globals as a module whose text an edit to the others leaves alone."""

import re
from collections.abc import Iterable

from ptxtool.ir.metadata import REFERENCE
from ptxtool.ir.module import IrModule
from ptxtool.ir.stand_ins import StandIns
from ptxtool.support.graphs import reach

_GROUP = re.compile(r"#\d+")
_TYPE = re.compile(r'%(?:[a-zA-Z_$.][-\w$.]*|"[^"]*")')
_LINE = re.compile(r"(?<=ine: )[1-9]\d*")
_SCOPE, _FILE = re.compile(r"scope: (!\d+)"), re.compile(r"file: (!\d+)")
_ID_OF_ITS_PLACE = re.compile(r", !srcloc !\d+")


def canonical(module: IrModule, texts: Iterable[str]) -> tuple[str, StandIns]:
    """With only the types, attributes and metadata that the texts use, numbered in the order of
    use, and with stand-ins for the lines. Types must have names."""
    code, groups, nodes = _ID_OF_ITS_PLACE.sub("", "\n".join(texts)), _Numbers("#"), _Numbers("!")
    code = REFERENCE.sub(nodes, _GROUP.sub(groups, code))
    attributes = [
        f"attributes {new} = {{ {body} }}"
        for old, new in groups.given.items()
        if (body := str(module.attributes.get(old, "")))
    ]
    named = [
        f"!{name} = !{{{REFERENCE.sub(nodes, ', '.join(listed))}}}"
        for name, listed in module.metadata.named.items()
    ]
    # This goes on through the nodes that it meets.
    metadata = [REFERENCE.sub(nodes, f"{old} = {module.metadata.texts[old]}") for old in nodes.met]
    stand_ins = _put_in_stand_ins(module, nodes.met, metadata)
    settings = (f"{key} = {value}" for key, value in module.settings.items())
    types = (f"{name} = type {module.types[name]}" for name in _types(module, [code, *attributes]))
    return "\n".join([*settings, *types, code, *attributes, *named, *metadata, ""]), stand_ins


class _Numbers:
    def __init__(self, sigil: str) -> None:
        self._sigil, self.given, self.met = sigil, dict[str, str](), list[str]()

    def __call__(self, old: re.Match[str]) -> str:
        if not (new := self.given.get(old[0])):
            new = self.given[old[0]] = f"{self._sigil}{len(self.met)}"
            self.met.append(old[0])
        return new


def _types(module: IrModule, texts: list[str]) -> Iterable[str]:
    def named_in(text: str) -> list[str]:
        return [each for each in dict.fromkeys(_TYPE.findall(text)) if each in module.types]

    return reach(named_in("\n".join(texts)), lambda name: named_in(module.types[name]))


def _put_in_stand_ins(module: IrModule, nodes: list[str], texts: list[str]) -> StandIns:
    """One for each line of each file, so that a header's do not move with the source's."""
    old, files, places = module.metadata.texts, dict[str, str](), dict[tuple[str, str], int]()
    found = []
    for index, node in enumerate(nodes):
        if lines := _LINE.findall(old[node]):
            scope = _SCOPE.findall(old[node])[0] if "!DILocation(" in old[node] else node
            if scope not in files:
                files[scope] = "".join(_FILE.findall(old[scope]))
            found.append(
                (index, [places.setdefault((files[scope], n), len(places)) for n in lines])
            )
    stand_ins = StandIns.of([int(line) for _, line in places])
    numbers = list(map(str, stand_ins.numbers))
    for index, own in found if numbers else ():
        first, *rest = _LINE.split(texts[index])
        texts[index] = first + "".join(numbers[n] + text for n, text in zip(own, rest, strict=True))
    return stand_ins
