"""Repeat a compile command that CMake wrote for one architecture, for several."""

import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ptxtool.arch import Arch
from ptxtool.compile import compile_each
from ptxtool.errors import UsageError
from ptxtool.files import write_atomically
from ptxtool.toolkit.clang import arch_flags
from ptxtool.toolkit.process import run


def repeat_compile(command: Sequence[str], architectures: Sequence[Arch]) -> int:
    """`command` is for the first architecture, and may start with a launcher such as ccache."""
    if "-c" not in command:  # CMake copies a source that is already IR or PTX
        return run(command, capture=False).returncode
    words = list(command)
    output, depfile = _take("-o", words), _take("-MF", words)
    is_cuda = arch_flags("cuda", architectures[0])[0] in words
    flags = {arch: arch_flags("cuda" if is_cuda else "c", arch)[0] for arch in architectures}
    if not output or flags[architectures[0]] not in words or words[-1] == "-c":
        raise UsageError(f"this is no compile for {architectures[0]}: {shlex.join(command)}")
    words.remove(flags[architectures[0]])
    with tempfile.TemporaryDirectory(prefix="ptxtool-") as scratch:
        commands: dict[Arch | None, Sequence[str]] = {
            arch: [*words, flag, *(["-MF", f"{scratch}/{arch}.d"] if depfile else [])]
            for arch, flag in flags.items()
        }
        compile_each(commands, Path(output), source=words[words.index("-c") + 1])
        if depfile:  # a header may be included for one architecture alone
            rules = [Path(scratch, f"{arch}.d").read_bytes() for arch in architectures]
            write_atomically(Path(depfile), _one_rule(rules))
    return 0


def _one_rule(depfiles: Sequence[bytes]) -> bytes:
    """CMake's Makefiles read only the first rule of a file."""
    rules = [text.replace(b"\\\n", b" ").splitlines()[0].partition(b": ") for text in depfiles]
    return rules[0][0] + b": " + b" ".join(prerequisites for _, _, prerequisites in rules) + b"\n"


def _take(option: str, words: list[str]) -> str | None:
    """Remove the last use of an option, and give its value."""
    for index in reversed(range(len(words) - 1)):
        if words[index] == option:
            del words[index]
            return words.pop(index)
    return None
