"""The device libraries, as the linker sees them.

Each folder of src/ is one library. Its symbols.txt says what it defines, so that a link builds only
the libraries it needs, and none for a name that is misspelt.
"""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from ptxtool.runtime.symbols import listed_name

SOURCE_DIR = Path(__file__).parent / "src"


def startup_object() -> Path:
    """Bitcode with `_begin`, `_start` and `_end`, for a program that brings no start-up code."""
    return _built("start", "crt1.o")


def libraries_for(undefined: Collection[str]) -> list[Path]:
    """The archives that define any of these symbols, each built if this is its first use."""
    libraries = {library_of(symbol) for symbol in undefined}
    return [_built(name, f"lib{name}.a") for name in sorted(filter(None, libraries))]


def library_of(symbol: str) -> str | None:
    return _libraries().get(listed_name(symbol))


def unavailable_reason(name: str) -> str | None:
    """Why no library has this symbol, if it stands for something that a GPU cannot do."""
    from ptxtool.runtime.unavailable import reason_for

    return None if library_of(name) else reason_for(listed_name(name))


@cache
def _libraries() -> dict[str, str]:
    return {
        name: table.parent.name
        for table in SOURCE_DIR.glob("*/symbols.txt")
        for name in table.read_text(encoding="ascii").split()
    }


def _built(library: str, file_name: str) -> Path:
    from ptxtool.runtime.build import built

    return built(SOURCE_DIR / library, file_name)
