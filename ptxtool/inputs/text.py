"""Text files, as editors save them."""

import io

from ptxtool.errors import InputError, message


def decode(data: bytes, name: str) -> str:
    """UTF-8, with or without a byte-order mark, with any kind of line end."""
    try:
        # Images that were cut out of a program end in NUL.
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read().rstrip("\0")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(message(f"{name} is not text in UTF-8", "save it as UTF-8"))
    return text
