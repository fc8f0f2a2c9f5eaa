"""The driver's vprintf, which knows less than C's."""

from ptxtool.device import printf
from ptxtool.emulator.memory import MAX_OBJECT, Addresses

_KINDS, _LENGTHS = b"%cdiouxXpeEfgGaAs", (b"", b"h", b"l", b"ll")
_MAX_ARGUMENTS = 32


def render(memory: Addresses, format: int, arguments: int) -> tuple[bytes, int]:
    """The text, and the number of arguments read."""
    text, count = memory.string(format), 0
    for each in printf.conversions(text):
        is_known = each.kind and each.kind in _KINDS and each.length in _LENGTHS
        if not is_known or each.precision == b"*" or (each.kind == b"s" and each.length):
            raise ValueError(f"the driver's printf has no '{each.text.decode(errors='replace')}'")
        count += bool(each.code) + (each.width == b"*")
    if count > _MAX_ARGUMENTS:
        raise ValueError(f"the driver's printf takes at most {_MAX_ARGUMENTS} arguments")

    def string(address: int, limit: int) -> bytes | None:
        return memory.string(address, MAX_OBJECT if limit < 0 else limit) if address else None

    take = printf.in_a_buffer(lambda offset, size: memory.view(arguments + offset, size))
    return printf.render(text, take, string), count
