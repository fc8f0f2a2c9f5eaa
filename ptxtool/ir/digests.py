"""A hash of each definition, which an edit elsewhere in its module leaves alone."""

import re

from ptxtool.ir.globals import Global
from ptxtool.ir.lines import Lines, lines_of, without_lines
from ptxtool.ir.module import IrModule
from ptxtool.support.cache import digest

# What LLVM numbers or names across the whole module: nodes, attribute groups and struct types.
_SHARED = re.compile(r'[!#]\d+|%(?:[a-zA-Z_$.][-\w$.]*|"[^"]*")')


class Digests:
    def __init__(self, module: IrModule) -> None:
        self._module, nodes = module, module.metadata
        self._spelt = {group: str(words) for group, words in module.attributes.items()}
        self._spelt |= {name: self._short(module.layout.literal(name)) for name in module.types}
        # Full debug information ties everything together, and types with numbers for names
        # cannot be told from values. The whole module then counts for each of its definitions.
        self._has_types = nodes.has_types
        self._is_one_piece = self._has_types or any(name[1].isdigit() for name in module.types)
        if self._is_one_piece:
            self._context = self._short(str(module))
        else:
            named = (f"{name} {' '.join(listed)}" for name, listed in nodes.named.items())
            self._context = self._short(self._on_its_own(" ".join([*module.assembly, *named]), {}))

    def of(self, item: Global, declarations: list[Global]) -> tuple[str, list[int]]:
        """The hash, and the lines that it leaves out. `declarations` are those that it mentions."""
        lines = Lines([], {}) if self._has_types else lines_of(item, self._module.metadata)
        if self._is_one_piece:
            return self._short(self._context + item.name), lines.numbers
        text = "\n".join([item.text, *(each.text for each in declarations)])
        counted = lines.with_numbers(range(1, len(lines.numbers) + 1))
        return self._short(self._context + self._on_its_own(text, counted)), lines.numbers

    def _on_its_own(self, text: str, own_nodes: dict[str, str]) -> str:
        """With all that it refers to spelt out, and its nodes numbered in the order of use."""
        numbers: dict[str, str] = {}
        waiting, texts, done = [text], self._module.metadata.texts, []

        def spell_out(match: re.Match[str]) -> str:
            word = match[0]
            if word[0] != "!":
                return self._spelt.get(word, word)
            if word not in numbers:
                numbers[word] = f"!{len(numbers)}"
                waiting.append(own_nodes.get(word) or without_lines(texts[word]))
            return numbers[word]

        while waiting:
            batch = "\n".join(waiting)
            waiting.clear()
            done.append(_SHARED.sub(spell_out, batch))
        return "\n".join(done)

    @staticmethod
    def _short(text: str) -> str:
        return digest(text.encode())[:32]
