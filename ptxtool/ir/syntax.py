"""The lexical level of IR text.

Text is *sealed* before anything reads it: comments go, and inside strings and quoted names every
space, sigil, bracket and comma becomes a hex escape, which means the same to LLVM. After that a
pattern with any of those characters in it cannot match inside a user's string. Each
instruction then has one line.
"""

import re
from collections.abc import Callable, Iterator

NAME = r'(?:[-\w$.]+|"[^"]*")'
GLOBAL = re.compile(rf"@({NAME})")

_STRING_OR_COMMENT = re.compile(r'"[^"]*"|;.*')
_ESCAPES = {ord(char): f"\\{ord(char):02X}" for char in " !#%&'()*,;<=>@[]^`{|}~\n\t"}
_ESCAPE = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
_BRACKET = re.compile(r"[][(){}<>]")
_MIRROR = str.maketrans("([{<)]}>", ")]}>([{<")
_CONTINUATION = re.compile(r"\n(?: {10}| {4}(?=i)|  (?=\]))")  # of an invoke, or of a switch


def seal(printed: str) -> str:
    def protect(match: re.Match[str]) -> str:
        return match[0].translate(_ESCAPES) if match[0][0] == '"' else ""

    return _CONTINUATION.sub(" ", _STRING_OR_COMMENT.sub(protect, printed))


def string_bytes(quoted: str) -> bytes:
    def decode(match: re.Match[bytes]) -> bytes:
        return b"\\" if match[1] == b"\\" else bytes.fromhex(match[1].decode())

    return _ESCAPE.sub(decode, quoted[1:-1].encode())


def quote(data: bytes) -> str:
    """A sealed string."""
    escaped = re.sub(rb'[^ -~]|"', lambda m: b"\\%02X" % m[0][0], data.replace(b"\\", b"\\\\"))
    return f'"{escaped.decode().translate(_ESCAPES)}"'


def unquote(name: str) -> str:
    """A name or string as the user wrote it."""
    return string_bytes(name).decode(errors="surrogateescape") if name[:1] == '"' else name


def spell(name: str) -> str:
    """A name as sealed text has it, without the sigil."""
    if re.fullmatch(r"[-a-zA-Z._][-\w.]*", name, re.ASCII):
        return name
    return quote(name.encode(errors="surrogateescape"))


def closing(text: str, opening: int) -> int:
    """The index after the bracket that closes the one at `opening`."""
    depth = 0
    for bracket in _BRACKET.finditer(text, opening):
        depth += 1 if bracket[0] in "([{<" else -1
        if depth == 0:
            return bracket.end()
    raise ValueError(f"unbalanced brackets in {text[opening:][:80]}")


def opening(text: str) -> int:
    """The index of the bracket that the last character closes."""
    backwards = text[::-1].translate(_MIRROR)
    return len(text) - closing(backwards, 0)


def split(text: str, separator: str = ",") -> list[str]:
    """Split at the separators that are outside all brackets."""
    parts = _parts(text, separator) if _BRACKET.search(text) else text.split(separator)
    return [part for part in map(str.strip, parts) if part]


def _parts(text: str, separator: str) -> Iterator[str]:
    pending: list[str] = []
    depth = 0
    for piece in text.split(separator):
        pending.append(piece)
        for bracket in _BRACKET.findall(piece):
            depth += 1 if bracket in "([{<" else -1
        if depth == 0:
            yield separator.join(pending)
            pending = []


def replace_globals(text: str, replacement: Callable[[str], str | None]) -> str:
    """Replace each `@name` for which there is a replacement."""
    return GLOBAL.sub(lambda match: replacement(match[1]) or match[0], text)
