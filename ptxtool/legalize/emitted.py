"""How LLVM's back end spells PTX, for the repairs that work on that."""

import re
from collections.abc import Callable

REGISTER = r"%r[sd]?\d+\b"
_BITS = {"%rs": 16, "%r": 32, "%rd": 64}
_FUNCTION = re.compile(
    r"(?P<head>\.(?:func|entry)\s+(?:\([^)]*\)\s*)?(?P<name>[\w$]+)[^;{]*\n\{\n)"
    r"(?P<body>(?:\t// begin inline asm\n(?s:.*?)// end inline asm\n|(?!\}\n).*\n)*+)"
)


def bodies(ptx: str) -> dict[str, str]:
    return {each["name"]: each["body"] for each in _FUNCTION.finditer(ptx)}


def in_each_function(ptx: str, change: Callable[[str], str]) -> str:
    return _FUNCTION.sub(lambda each: each["head"] + change(each["body"]), ptx)


def bits_of(register: str) -> int:
    return _BITS[register.rstrip("0123456789")]


def copy_of(register: str, tag: str) -> str:
    """Declares and fills another register, whose name ends in the tag."""
    bits, copy = bits_of(register), register + tag
    return f".reg .b{bits} {copy}; mov.b{bits} {copy}, {register};"
