"""Numbers and constant expressions, as operands and in initialisers."""

import ast
import math
import operator
import re
import struct
from collections.abc import Callable
from typing import Any

_FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}
_HEX_FLOAT = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_INTEGER = re.compile(r"(?<![\w.])(?<![eE][+-])(0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)U?(?![\w.])")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.LShift: lambda value, count: value << min(count, 64),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}


class Unreadable(Exception):
    """The text is not PTX."""

    line = 0

    def on_line_of(self, ptx: str, offset: int) -> "Unreadable":
        self.line = self.line or ptx.count("\n", 0, offset) + 1
        return self


def is_literal(text: str) -> bool:
    return text[:1] in "0123456789-+.(~" or text == "WARP_SZ"


def integer(text: str) -> int:
    value = _number(text)
    if not isinstance(value, int):
        raise Unreadable(f"'{text}' is not an integer")
    return value


def literal_bits(text: str, bits: int, is_float: bool) -> int:
    """The bit pattern of a literal in a place of the given width."""
    if text[1:2] in "fFdD" and _HEX_FLOAT.fullmatch(text) and 4 * (len(text) - 2) == bits:
        return int(text[2:], 16)
    value = _number(text)
    if isinstance(value, int) and not is_float:
        return value & ((1 << bits) - 1)
    if bits not in _FLOAT_FORMATS:
        raise Unreadable(f"'{text}' is not an integer")
    try:
        packed = struct.pack(_FLOAT_FORMATS[bits], value)
    except OverflowError:
        packed = struct.pack(_FLOAT_FORMATS[bits], math.inf if value > 0 else -math.inf)
    return int.from_bytes(packed, "little")


def _number(text: str) -> int | float:
    if text.isdecimal() and (text[0] != "0" or text == "0"):
        return int(text)
    if _HEX_FLOAT.fullmatch(text.removeprefix("-")):
        raw = bytes.fromhex(text.removeprefix("-")[2:])
        value: float = struct.unpack(">f" if len(raw) == 4 else ">d", raw)[0]
        return -value if text[0] == "-" else value
    try:
        python = _INTEGER.sub(_as_decimal, text.replace("WARP_SZ", "32"))
        return _evaluate(ast.parse(python.strip(), mode="eval").body)
    except (SyntaxError, KeyError, TypeError, ValueError, RecursionError):
        raise Unreadable(f"cannot evaluate the constant '{text}'") from None


def _as_decimal(match: re.Match[str]) -> str:
    digits = match[1]
    return str(int(digits, 8 if digits.isdecimal() and digits[0] == "0" else 0))


def _evaluate(node: ast.expr) -> int | float:
    value: int | float
    match node:
        case ast.Constant(int() | float() as constant):
            value = constant
        case ast.UnaryOp(op, operand):
            value = _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left, op, right):
            value = _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case _:
            raise ValueError
    return value
