"""Text files, as editors save them."""

import io
import re

from ptxtool.support.errors import InputError, message


def decode(data: bytes, name: str) -> str:
    """UTF-8, with or without a byte-order mark, with any kind of line end."""
    try:
        # Images that were cut out of a program end in NUL.
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read().rstrip("\0")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(message(f"{name} is not text in UTF-8", "save it as UTF-8"))
    if not text or text.isspace():
        raise InputError(message(f"{name} is empty", "write or generate it again"))
    return text


def pasting_hint(text: str) -> str:
    """For an error about `text`: what pasting from a page or a terminal has left in it, if any."""
    import unicodedata

    if text.lstrip().startswith("```"):
        return "remove the ``` lines, which are Markdown's"
    odd = re.search(r"[^\t\n\r -~]", text)
    if not odd:
        return ""
    name = unicodedata.name(odd[0], "a control character").lower()
    return f"it holds U+{ord(odd[0]):04X} ({name}); type it again in plain ASCII"
