"""The device libraries, as the linker sees them.

Each folder of src/ is one library. Its symbols.txt says what it defines, so that a link builds only
the libraries it needs, and none for a name that is misspelt. Some are for programs alone, and
where two define a name, a program gets the one that its host serves.
"""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from ptxtool.devicelib.symbols import listed_name
lazy from ptxtool.devicelib.build import built
lazy from ptxtool.devicelib.unavailable import LEFT_OUT, reason_for

SOURCE_DIR = Path(__file__).parent / "src"
SERVED = ("host", "filesystem")
FOR_PROGRAMS = (*SERVED, "absent")


def startup_object() -> Path:
    """Bitcode with `_begin`, `_start` and `_end`, for a program that brings no start-up code."""
    return _built("start", "crt1.o")


def libraries_for(undefined: Collection[str], extra: Collection[str] = ()) -> list[Path]:
    """The archives that define any of these symbols, each built if this is its first use. `extra`
    are those of FOR_PROGRAMS that the link may have."""
    libraries = {library_of(symbol, extra) for symbol in undefined}
    return [_built(name, f"lib{name}.a") for name in sorted(filter(None, libraries))]


def library_of(symbol: str, extra: Collection[str] = ()) -> str | None:
    found = _libraries().get(listed_name(symbol), [])
    usable = [name for name in found if name in extra or name not in FOR_PROGRAMS]
    return max(usable, key=FOR_PROGRAMS.__contains__, default=None)


def is_provided_by(archive: Path, extra: Collection[str], symbol: str) -> bool:
    """False where another library takes over."""
    has_two = len(_libraries().get(symbol, ())) > 1
    return not has_two or archive.stem == f"lib{library_of(symbol, extra)}"


def unavailable_reason(name: str, *, in_a_program: bool = False) -> str | None:
    """Why no library has this symbol, if it stands for something that a GPU cannot do."""
    if library_of(name):
        return None
    reason = reason_for(listed_name(name), in_a_program=in_a_program)
    is_served = not in_a_program and library_of(name, SERVED) and reason in (None, LEFT_OUT)
    return "only a program has that, since its loader serves it" if is_served else reason


@cache
def _libraries() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for table in SOURCE_DIR.glob("*/symbols.txt"):
        for name in table.read_text(encoding="ascii").split():
            found.setdefault(name, []).append(table.parent.name)
    return found


def _built(library: str, file_name: str) -> Path:
    return built(SOURCE_DIR / library, file_name)
