"""What nvcc's flags and qualifiers ask for and clang cannot do. An object carries the request, as
a function attribute, an annotation or a comment in its PTX, and the link carries it out."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # every compile imports this
    from ptxtool.ir.function import Function
    from ptxtool.ir.module import IrModule

MARK = "ptxtool-requests"


class Requests(NamedTuple):
    fast_functions: bool = False  # sinf means __sinf, and so on
    division: str = ""  # of floats: exact if empty, or PTX's `full` or `approx`
    approximate_roots: bool = False
    max_registers: int = 0  # of each kernel that has no bounds of its own
    ptxas: Sequence[str] = ()

    def __str__(self) -> str:
        """The stored form: words between commas."""
        words = {
            "fast-functions": self.fast_functions,
            f"division={self.division}": self.division,
            "approximate-roots": self.approximate_roots,
            f"max-registers={self.max_registers}": self.max_registers,
        }
        return ",".join([*(word for word, wanted in words.items() if wanted), *self.ptxas])

    @staticmethod
    def parse(text: str) -> Requests:
        words = text.split(",")
        values = dict(word.partition("=")[::2] for word in words)
        registers = values.get("max-registers", "")
        return Requests(
            "fast-functions" in values,
            values.get("division", ""),
            "approximate-roots" in values,
            int(registers) if registers.isdecimal() else 0,
            [word for word in words if word.startswith("-")],
        )

    def clang_flags(self) -> list[str]:
        return ["-Xclang=-default-function-attr", f"-Xclang={MARK}={self}"] if str(self) else []

    def as_ptx_comment(self) -> str:
        return f"// {MARK} {self}\n" if str(self) else ""

    @staticmethod
    def in_ptx(ptx: bytes) -> Requests:
        comment = re.search(rf"^// {MARK} (\S+)\s*\Z".encode(), ptx[-1000:], re.M)
        return Requests.parse(comment[1].decode(errors="replace") if comment else "")


def requests_of(module: IrModule) -> Iterator[tuple[Function, Requests]]:
    if any(attributes.has(MARK) for attributes in module.attributes.values()):
        for function in module.functions():
            if asked := module.attributes_of(function).value(MARK):
                yield function, Requests.parse(asked)
