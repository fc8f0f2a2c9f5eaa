"""All that the compile of one source is asked to do, whichever route it came by."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.devicelib.flags import Language
from ptxtool.target.arch import Arch
from ptxtool.toolkit.host_compiler import HostCompiler

COMPILERS = ("auto", "clang", "nvcc")  # the first tries the other two in turn


class Host(NamedTuple):
    """The other side of a .cu file, where its host code is kept."""

    compiler: HostCompiler
    own_flags: Sequence[str]
    is_relocatable: bool  # its device code waits for a device link


class Compile(NamedTuple):
    source: Path
    output: Path
    language: Language
    architectures: Sequence[Arch]  # none: bitcode for any GPU
    clang: Sequence[str]
    own_flags: Sequence[str]  # for the language and the build type
    user_flags: Sequence[str]  # clang's, or nvcc's
    compiler: str = "auto"
    cuda_path: Path | None = None
    launcher: Sequence[str] = ()  # such as ccache
    host: Host | None = None
    policy_file: Path | None = None  # which the object then depends on
    precompiles_its_start: bool = True

    @property
    def source_argument(self) -> str:
        text = os.fspath(self.source)
        return f"./{text}" if text.startswith(("-", "@")) else text

    @property
    def is_for_debugging(self) -> bool:
        return "-g" in self.own_flags
