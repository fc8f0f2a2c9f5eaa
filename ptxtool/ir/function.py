"""A function: its signature, and the ways to find and replace its instructions."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from ptxtool.ir.globals import Global, is_intrinsic
from ptxtool.ir.instructions import (
    Call,
    Instruction,
    attached,
    labels_in,
    parse,
)
from ptxtool.ir.layout import Layout
from ptxtool.ir.signature import Signature, parse_signature
from ptxtool.ir.syntax import NAME, replace_globals
from ptxtool.ir.values import Attributes

_MENTION = re.compile(rf"@({NAME})(\(?)")
_LABEL = re.compile(rf"\n({NAME}):")
_RECORD = re.compile(r"\n    #dbg_.*")
_RESULT = rf"  (?:%{NAME} = )?"
_CALL = rf"{_RESULT}(?:(?:must|no)?tail )?(?:call|invoke) "
_DIRECT_CALL = re.compile(rf"call [^@\n]*@(?!llvm\.)({NAME})\(.*")
_INDIRECT = re.compile(rf" %{NAME}\(")
_VALUE = re.compile(r" (?:%[\w.]+|-?\d[\w.+-]*)(?=[,)])|, !.*")
_ODD_INTEGER = re.compile(r"i(?!(?:1|8|16|32|64|128)\b)\d+\b")

Replacement = Instruction | Call | str | None


class Block(NamedTuple):
    label: str  # such as %7; empty for an entry block without a name
    text: str

    @property
    def successors(self) -> list[str]:
        return labels_in(self.text)


class Writer:
    """New instructions, with names that nothing else in their function has."""

    def __init__(self, taken: str = "", word: str = "new") -> None:
        stem = next(stem for n in count() if (stem := f"%{word}{n}.") not in taken)
        self._names = (f"{stem}{number}" for number in count())
        self.lines: list[str] = []

    def name(self) -> str:
        return next(self._names)

    def value(self, operation: str) -> str:
        self.lines.append(f"  {(name := self.name())} = {operation}")
        return name

    def add(self, *lines: Instruction | Call | str) -> None:
        """Each is whole, or gives no value."""
        self.lines += [f"  {str(line).lstrip()}" for line in lines]


class Function(Global):
    __slots__ = ()

    @property
    def signature(self) -> Signature:
        return parse_signature(self._header)

    @signature.setter
    def signature(self, signature: Signature) -> None:
        body = self.text.partition("\n")[2]
        self.name = signature.name
        self.text = f"{self._prefix[0]}{signature}" + (f" {{\n{body}" if body else "")

    @property
    def options(self) -> Attributes:
        return self.signature.suffix

    @options.setter
    def options(self, options: Attributes) -> None:
        self.signature = self.signature._replace(suffix=options)

    @property
    def is_kernel(self) -> bool:
        return "ptx_kernel" in self._header and "ptx_kernel" in self.signature.attributes

    def instructions(self, *opcodes: str) -> Iterator[Instruction]:
        """An opcode may have the start of what follows with it, as in `load atomic` or `load <`."""
        for line in self._lines(opcodes):
            found = parse(line[0], line.start())
            assert isinstance(found, Instruction)
            yield found

    def calls(self, of: Collection[str] | None = None, having: str = "") -> Iterator[Call]:
        """All of them, or those of some functions; `asm` stands for inline assembly. `having`
        only saves time: calls that lack this text are not parsed."""
        return (call for _, call in self._calls(of, having))

    def rewrite(self, change: Callable[[Instruction, Writer], Replacement], *opcodes: str) -> None:
        """`change` gives None to keep an instruction, or another, or the text of an operation for
        the same name. What it writes goes first. New lines get the old one's source position."""
        lines = self._lines(opcodes)
        self._replace(((line, parse(line[0], line.start())) for line in lines), change)

    def rewrite_calls(
        self,
        change: Callable[[Call, Writer], Replacement],
        of: Collection[str] | None = None,
        having: str = "",
    ) -> None:
        self._replace(self._calls(of, having), change)

    def _lines(self, opcodes: Collection[str]) -> Iterator[re.Match[str]]:
        starts = "|".join(re.escape(each) + r"\b" * each[-1].isalpha() for each in opcodes)
        return self._lines_with((f" {each}" for each in opcodes), f"{_RESULT}(?:{starts})")

    def _calls(
        self, of: Collection[str] | None, having: str
    ) -> Iterator[tuple[re.Match[str], Call]]:
        clues = [" asm " if name == "asm" else f" @{name}(" for name in of or ()]
        if of is None:
            clues = [having] if having else [" call ", " invoke "]
        for line in self._lines_with(clues, _CALL):
            if having in line[0]:
                call = parse(line[0], line.start())
                assert isinstance(call, Call)
                if of is None or ("asm" if call.assembly else call.function) in of:
                    yield line, call

    def _lines_with(self, clues: Iterable[str], start: str) -> Iterator[re.Match[str]]:
        """Finding a clue is far quicker than trying a pattern on every line."""
        text, starts = self.text, set()
        for clue in clues:
            at = text.find(clue)
            while at >= 0:
                starts.add(text.rfind("\n", 0, at) + 1)
                at = text.find(clue, at + len(clue))
        if starts:
            pattern = re.compile(f"{start}.*")
            yield from filter(None, (pattern.match(text, at) for at in sorted(starts)))

    def _replace(
        self,
        found: Iterable[tuple[re.Match[str], Any]],
        change: Callable[[Any, Writer], Replacement],
    ) -> None:
        pieces, done, writer = [], 0, None
        for line, old in found:
            writer = writer or Writer(self.text)
            new = change(old, writer)
            if new is not None and (new != old or writer.lines):
                if new:
                    writer.add(f"{old.name} = {new}" if old.name and isinstance(new, str) else new)
                place = f", !dbg {node}" if (node := attached(old, "dbg")) else ""
                lines = (text if ", !dbg " in text else text + place for text in writer.lines)
                pieces += [self.text[done : line.start()], "\n".join(lines)]
                done = line.end()
            writer.lines = []
        if pieces:
            self.text = "".join([*pieces, self.text[done:]])

    def writer(self, word: str) -> Writer:
        """For `prepend`. Its names start with the word, so that no rewrite takes them meanwhile."""
        return Writer(self.text, word)

    def prepend(self, writer: Writer) -> None:
        """Its lines become the first of the entry block."""
        start = re.match(rf".*\n(?:{NAME}:.*\n)?", self.text)
        assert start
        self.text = "\n".join([start[0][:-1], *writer.lines, self.text[start.end() :]])

    def replace(self, value: str, replacement: str) -> None:
        """A local or a global, throughout the body."""
        header, _, body = self.text.partition("\n")
        self.text = f"{header}\n{_pattern_of(value).sub(lambda _: replacement, body)}"

    def users(self, value: str) -> list[Instruction | Call]:
        """The instructions that have a local or a global among their operands."""
        found, text, done = [], self.text, self.text.find("\n")
        for use in _pattern_of(value).finditer(text, done):
            start = text.rfind("\n", 0, use.start()) + 1
            is_instruction = text.startswith("  ", start) and not text.startswith("    #", start)
            if start > done and is_instruction and use.start() > start + 2:
                found.append(parse(text[start : text.index("\n", start)], done := start))
        return found

    def definition(self, local: str) -> Instruction | Call | None:
        """None for a parameter or a constant."""
        start = _places_of_values(self.text).get(local)
        return parse(self.text[start : self.text.index("\n", start)], start) if start else None

    def instructions_after(self, first: Instruction | Call) -> Iterator[Instruction | Call]:
        """To the end of its block."""
        start = self.text.index("\n", first.position) + 1
        while (line := self.text[start : self.text.find("\n", start)]).startswith("  "):
            if not line.startswith("    #"):
                yield parse(line, start)
            start += len(line) + 1

    def end_of_block(self, within: Instruction | Call) -> int:
        label = _LABEL.search(self.text, within.position)
        return label.start() if label else len(self.text)

    @property
    def blocks(self) -> list[Block]:
        start, *rest = _LABEL.split(self.text.removesuffix("\n}"))
        unnamed = [Block("", start[start.index("\n") :])] if "\n" in start else []
        return unnamed + [Block(f"%{n}", t) for n, t in zip(rest[::2], rest[1::2], strict=True)]

    @blocks.setter
    def blocks(self, blocks: list[Block]) -> None:
        texts = (f"\n{each.label[1:]}:" * bool(each.label) + each.text for each in blocks)
        self.text = "".join([self.text.partition("\n")[0], *texts, "\n}"])

    @property
    def _code(self) -> str:
        """The body without what only a debugger reads."""
        body = self.text.partition("\n")[2]
        return _RECORD.sub("", body) if "#dbg_" in body else body

    def drop_metadata(self, kind: str) -> None:
        """From its instructions."""
        if f", !{kind} " in self.text:
            self.text = re.sub(rf", !{kind} !\d+", "", self.text)

    def drop_debug_records(self) -> None:
        if "#dbg_" in self.text:
            self.text = _RECORD.sub("", self.text)

    def rebind_debug_records(self, replacement: Callable[[str], str | None]) -> None:
        if "#dbg_" in self.text:
            self.text = _RECORD.sub(lambda line: replace_globals(line[0], replacement), self.text)

    @property
    def size(self) -> int:
        """In instructions."""
        return self._code.count("\n  ")

    @property
    def mentions(self) -> list[tuple[str, bool]]:
        """Each mention of a global in its code, and whether that is a call of it."""
        return [(name, bool(bracket)) for name, bracket in _MENTION.findall(self._code)]

    def indirect_calls(self) -> list[Call]:
        lines = (
            re.finditer(rf"^{_CALL}.* %{NAME}\(.*", self.text, re.M)
            if _INDIRECT.search(self.text)
            else ()
        )
        calls = (parse(line[0], line.start()) for line in lines)
        return [each for each in calls if isinstance(each, Call) and each.callee.startswith("%")]

    def may_use(self, *types: str) -> bool:
        """A quick test, which can say yes wrongly."""
        return any(each in self.text for each in types)

    def may_use_odd_integers(self) -> bool:
        return bool(_ODD_INTEGER.search(self.text))

    def call_shapes(self, layout: Layout, known: dict[str, str]) -> dict[str, list[str]]:
        """How it calls each function. Most calls differ only in their values, and parsing each
        would dominate the reading of a module; `known` remembers them."""
        shapes: dict[str, list[str]] = {}
        for line in _DIRECT_CALL.finditer(self.text, self.text.find("\n")):
            pattern = _VALUE.sub("", line[0])
            if pattern not in known:
                call = parse(line[0])
                assert isinstance(call, Call)
                known[pattern] = call.shape(layout)
            seen = shapes.setdefault(line[1], [])
            seen += [known[pattern]] * (known[pattern] not in seen)
        return {name: seen for name, seen in shapes.items() if not is_intrinsic(name)}


@lru_cache(maxsize=2)
def _places_of_values(function: str) -> dict[str, int]:
    return {each[1]: each.start() + 1 for each in re.finditer(rf"\n  (%{NAME}) = ", function)}


def _pattern_of(value: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(value)}(?![-\w$.])")
