"""The command line that clang gives its linker wrapper: a host link, plus the wrapper's options."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

_WRAPPER_OPTION = re.compile(
    r"--(should-extract|device-(compiler|linker|debug)|host-triple|cuda-path|linker-(path|arg)"
    r"|opt-level|ptxas-arg|offload-opt|wrapper-[\w-]+|save-temps|compress(ion-level)?"
    r"|pass-remarks[\w-]*|embed-bitcode|dry-run|override-image|print-wrapped-module)(=.*)?",
    re.S,
)
_TRIPLE = re.compile(r"(nvptx|amdgcn|spirv|x86_64|aarch64|p(ower)?pc|s390x|riscv)[\w.]*(-[\w.]*)*")
# How LLVM's own device linker is tuned. The policy and our partitions take their place.
_FOR_STOCK_LTO = re.compile(r"--?(plugin-opt=[^-].*|lto-.*|flto.*|v|verbose)|-lompdevice", re.S)
_BUILD_TYPES = {"0": "Debug", "s": "MinSizeRel", "z": "MinSizeRel"}


class Command:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.host_words = [word for word in words if not _WRAPPER_OPTION.fullmatch(word)]

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.words)

    def values(self, option: str) -> list[str]:
        """Of an option in any of its spellings: `-o x`, `-Lx`, `--output=x`."""
        joined = option if len(option) == 2 else f"{option}="
        found = []
        for previous, word in pairwise(["", *self.words]):
            if previous == option:
                found.append(word)
            elif word.startswith(joined) and word != option:
                found.append(word.removeprefix(joined))
        return found

    @property
    def output(self) -> Path:
        named = [after for word, after in pairwise(self.words) if word in ("-o", "--output")]
        return Path(["a.out", *named][-1])

    @property
    def host_triple(self) -> str:
        return ["", *self.values("--host-triple")][-1] or f"{os.uname().machine}-linux-gnu"

    @property
    def library_folders(self) -> list[Path]:
        root = "".join(self.values("--sysroot")[-1:])
        named = [*self.values("-L"), *self.values("--library-path")]
        return [Path(root + name[1:] if name.startswith("=") else name) for name in named]

    def _for_our_gpus(self, option: str) -> Iterator[str]:
        """A value may start with the triple that it is meant for."""
        for value in self.values(option):
            triple, _, rest = value.partition("=")
            if not (rest and _TRIPLE.fullmatch(triple)):
                yield value
            elif triple.startswith("nvptx"):
                yield rest

    @property
    def _compiler_flags(self) -> list[str]:
        """Up to clang 19 the wrapper has options of its own for these."""
        flags = [f"-{level}" for level in self.values("--opt-level")]
        flags += ["-g"] * self.has("--device-debug")
        return [*flags, *self._for_our_gpus("--device-compiler")]

    @property
    def build_type(self) -> str:
        """The one that the link line's -O and -g stand for."""
        flags = self._compiler_flags
        level = "".join([flag[2:] for flag in flags if re.fullmatch(r"-O\w*", flag)][-1:])
        debug = [flag for flag in flags if re.fullmatch(r"-g(gdb)?\d?|-gdwarf.*", flag)]
        if level in _BUILD_TYPES or not debug or debug[-1].endswith("0"):
            return _BUILD_TYPES.get(level, "Release")
        return "RelWithDebInfo" if level else "Debug"

    @property
    def ptxas_flags(self) -> list[str]:
        passed = [after for flag, after in pairwise(self._compiler_flags) if flag == "-Xcuda-ptxas"]
        return [*self.values("--ptxas-arg"), *passed]

    def link_options(self) -> list[str]:
        """The same wishes as options of `ptxtool link`. The user's -Xoffload-linker comes last."""
        flags = self._compiler_flags
        options = [f"--build-type={self.build_type}"]
        toolkits = [each for each in self.values("--cuda-path") if Path(each, "bin/ptxas").exists()]
        options += [f"--cuda-path={each}" for each in toolkits]
        for_llvm = [
            *self.values("--offload-opt"),
            *(b for a, b in pairwise(flags) if a == "-mllvm"),
        ]
        options += [f"--mllvm={each}" for each in for_llvm]
        options += ["--remarks"] * any(flag.startswith("-Rpass") for flag in flags)
        options += [f"--save-temps={self.output}.ptxtool"] * self.has("--save-temps")
        given = [*self.values("--linker-arg"), *self._for_our_gpus("--device-linker")]
        return options + [word for word in given if not _FOR_STOCK_LTO.fullmatch(word)]
