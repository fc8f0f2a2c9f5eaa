"""One line of a function's body: a call, or any other instruction."""

import re
from functools import lru_cache
from typing import NamedTuple

from ptxtool.ir.layout import Layout
from ptxtool.ir.syntax import NAME, closing, opening, split
from ptxtool.ir.types import Type, take_type
from ptxtool.ir.values import EXPRESSIONS, NO_ATTRIBUTES, Attributes, Operand

CALLS = ("call", "invoke", "callbr")
CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)
_ON_TWO_ALIKE = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
    | {"fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp"}
)
_START = re.compile(rf"\s*(?:(%{NAME}) = )?(?:((?:must|no)?tail) )?(\w+) ?")
_METADATA = re.compile(r", (?=![-a-zA-Z_$.][-\w$.]* !)")
_ORDER = "(?:unordered|monotonic|acquire|release|acq_rel|seq_cst)"
_ORDERING = re.compile(rf'(?:^| )(?:syncscope\("([^"]*)"\) )?({_ORDER}(?: {_ORDER})?)$')
_CALLED = re.compile(rf'(?:[@%]{NAME}|"[^"]*"|null|undef|poison|\(.*\))\(.*\)')
_LABEL = re.compile(rf"label (%{NAME})")


class Instruction(NamedTuple):
    """`<name> = <opcode> <flags> <operands> to <cast_to> <scope> <orders>, <options>`"""

    name: str
    opcode: str
    flags: tuple[str, ...]  # such as nsw, atomic, a predicate, or what an atomicrmw does
    operands: tuple[Operand, ...]
    cast_to: Type = Type()
    scope: str = ""
    orders: tuple[str, ...] = ()
    options: Attributes = NO_ATTRIBUTES
    metadata: tuple[str, ...] = ()
    position: int = 0  # in its function's text

    def __str__(self) -> str:
        operands = list(map(str, self.operands))
        if self.opcode in _ON_TWO_ALIKE:
            operands[1] = self.operands[1].value
        elif self.opcode == "phi":
            operands[1:] = [each.value for each in self.operands[1:]]
        words = [self.opcode, *self.flags, ", ".join(operands)]
        words += ["to", self.cast_to] if self.cast_to else []
        words += [f'syncscope("{self.scope}")'] if self.scope else []
        text = " ".join(filter(None, [*words, *self.orders]))
        return _line(self.name, text, (*self.options, *self.metadata))

    @property
    def type(self) -> Type:
        """Of its first operand; of what a load reads, or an alloca holds."""
        return self.operands[0].type

    @property
    def alignment(self) -> int:
        return int(self.options.value("align") or 0)

    @property
    def labels(self) -> list[str]:
        return labels_in(str(self))

    @property
    def incoming(self) -> list[tuple[str, str]]:
        """Each value of a phi, with its block."""
        pairs = (each.value[2:-2].rpartition(", ") for each in self.operands)
        return [(value, block) for value, _, block in pairs]

    def with_incoming(self, pairs: list[tuple[str, str]]) -> Instruction:
        return self._replace(operands=tuple(Operand(self.type, f"[ {v}, {b} ]") for v, b in pairs))


class Call(NamedTuple):
    """`<name> = <tail> <opcode> <attributes> <result> <callee>(<arguments>) <suffix>`"""

    name: str
    tail: str
    opcode: str
    attributes: Attributes  # fast-math flags, the convention, and those of the result
    result: Type
    fixed: int | None  # for a variadic function, the number of named parameters
    callee: str  # a value, or inline assembly
    arguments: tuple[Operand, ...]
    suffix: Attributes = NO_ATTRIBUTES  # an attribute group, bundles, an invoke's labels
    metadata: tuple[str, ...] = ()
    position: int = 0

    def __str__(self) -> str:
        called: str = self.result
        if self.fixed is not None:
            called += f" ({', '.join([*(a.type for a in self.arguments[: self.fixed]), '...'])})"
        applied = f"{self.callee}({', '.join(map(str, self.arguments))})"
        words = (self.tail, self.opcode, *self.attributes, called, applied, *self.suffix)
        return _line(self.name, " ".join(filter(None, words)), self.metadata)

    @property
    def function(self) -> str:
        """The name of the global that is called, if one is."""
        return self.callee[1:] if self.callee.startswith("@") else ""

    @property
    def assembly(self) -> tuple[str, str] | None:
        """The quoted text and constraints of inline assembly."""
        if not self.callee.startswith("asm "):
            return None
        text, constraints = self.callee.split(" ")[-2:]
        return text.removesuffix(","), constraints

    @property
    def labels(self) -> list[str]:
        return labels_in(str(self.suffix))

    def shape(self, layout: Layout) -> str:
        variadic = self.fixed is not None
        return shape_of(self.result, self.arguments[: self.fixed], variadic, layout)


@lru_cache(maxsize=8192)  # each use of a value asks for its definition
def parse(line: str, position: int = 0) -> Instruction | Call:
    text, *metadata = _METADATA.split(line)
    start = _START.match(text)
    assert start, line
    name, tail, opcode = start.groups("")
    if opcode in CALLS:
        return Call(name, tail, opcode, *_call(text[start.end() :]), tuple(metadata), position)
    parsed = _instruction(name, opcode, text[start.end() :])
    return parsed._replace(metadata=tuple(metadata), position=position)


def labels_in(text: str) -> list[str]:
    return _LABEL.findall(text)


def attached(line: Instruction | Call, kind: str) -> str:
    """The node of one kind of metadata, such as `dbg`."""
    pairs = (each.partition(" ") for each in line.metadata)
    return next((node for own, _, node in pairs if own[1:] == kind), "")


def _line(name: str, text: str, rest: tuple[str, ...]) -> str:
    return ", ".join([f"  {name} = {text}" if name else f"  {text}", *rest])


def _instruction(name: str, opcode: str, text: str) -> Instruction:
    flags = []
    while text and not take_type(text)[0] and not text.startswith("syncscope"):
        word, _, rest = text.partition(" ")
        if opcode == "fence":
            break
        flags.append(word)
        text = rest
    items = split(text)
    options: list[str] = []
    while items and items[-1].startswith(("align ", "addrspace(")):
        options.insert(0, items.pop())
    cast_to, scope, orders = Type(), "", ""
    if opcode in CASTS:
        items[0], _, target = items[0].rpartition(" to ")
        cast_to = Type(target)
    elif opcode in ("fence", "cmpxchg", "atomicrmw") or "atomic" in flags:
        ordering = _ORDERING.search(items[-1])
        assert ordering, text
        (scope, orders), items[-1] = ordering.groups(""), items[-1][: ordering.start()]
    operands = [Operand.parse(item) for item in items if item]
    if opcode in _ON_TWO_ALIKE or opcode == "phi":
        operands[1:] = [Operand(operands[0].type, item) for item in items[1:]]
    parts = tuple(flags), tuple(operands), cast_to, scope, tuple(orders.split())
    return Instruction(name, opcode, *parts, Attributes(options))


@lru_cache(maxsize=8192)  # several repairs read the same calls
def _call(text: str) -> tuple[Attributes, Type, int | None, str, tuple[Operand, ...], Attributes]:
    words = split(text, " ")
    last = next(i for i, word in enumerate(words) if _is_applied(word))
    starts = (i for i, word in enumerate(words[:last]) if word == "asm" or word in EXPRESSIONS)
    first, at = next(starts, last), opening(words[last])
    callee = " ".join([*words[first:last], words[last][:at]])
    arguments = tuple(map(Operand.parse_argument, split(words[last][at + 1 : -1])))
    before, fixed = words[:first], None
    if before[-1].startswith("("):
        fixed = len(split(before.pop()[1:-1])) - 1
    attributes, result = take_result(before)
    return attributes, result, fixed, callee, arguments, Attributes(words[last + 1 :])


def _is_applied(word: str) -> bool:
    """A function's type is in brackets too, but in one pair."""
    return bool(_CALLED.fullmatch(word)) and (word[0] != "(" or closing(word, 0) < len(word))


def take_result(words: list[str]) -> tuple[Attributes, Type]:
    """From the words before a function's name."""
    count = 2 if words[-1].startswith("addrspace(") else 1
    return Attributes.parse(" ".join(words[:-count])), Type(" ".join(words[-count:]))


def shape_of(result: Type, passed: tuple[Operand, ...], variadic: bool, layout: Layout) -> str:
    """What PTX passes, such as `int32(int64, float32)`: all that two sides must agree on."""
    shapes = [*(_shape(each.passed_type, layout) for each in passed), *["..."] * variadic]
    return f"{_shape(result, layout)}({', '.join(shapes)})"


def _shape(own: Type, layout: Layout) -> str:
    if own.is_float:
        return f"float{own.bits}"
    if own.bits:
        return f"int{max(32, layout.size(own) * 8)}"
    return f"bytes{layout.size(own)}" if own.is_sized else own
