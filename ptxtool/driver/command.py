"""One compile, whether `ptxtool compile` or CMake asked for it."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.devicelib.flags import Language
from ptxtool.target.arch import Arch

COMPILERS = ("clang", "nvcc")
# clang's options whose value may be the next word.
_WITH_VALUE = """
    -D -U -I -isystem -iquote -idirafter -include -include-pch -imacros -o -x -MF -MT -MQ
    -target -Xclang -mllvm -Xpreprocessor -Xarch_device -Xarch_host --sysroot -isysroot
"""
WITH_VALUE = frozenset(_WITH_VALUE.split())

Flag = tuple[str, ...]  # an option with its value


class Compile(NamedTuple):
    source: Path
    output: Path
    language: Language
    architectures: Sequence[Arch]  # none: bitcode for any GPU
    clang: Sequence[str]
    own_flags: Sequence[str]  # for the language and the build type
    user_flags: Sequence[str]  # clang's, or nvcc's
    compiler: str = "clang"
    cuda_path: Path | None = None
    launcher: Sequence[str] = ()  # such as ccache

    @property
    def source_argument(self) -> str:
        text = os.fspath(self.source)
        return f"./{text}" if text.startswith(("-", "@")) else text


def grouped(words: Sequence[str]) -> list[Flag]:
    rest = iter(words)
    return [(word, next(rest, "")) if word in WITH_VALUE else (word,) for word in rest]


def flattened(flags: Sequence[Flag]) -> list[str]:
    return [word for flag in flags for word in flag]


def value_of(flag: Flag, options: Collection[str]) -> str | None:
    """The value, joined or apart, if the flag is one of these options."""
    option = next((each for each in options if flag[0].startswith(each)), None)
    return option and "".join(flag).removeprefix(option)
