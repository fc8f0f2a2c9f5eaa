"""Compile one source to bitcode, once for each architecture."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ptxtool.arch import Arch
from ptxtool.errors import InputError, UsageError, message
from ptxtool.files import write_atomically
from ptxtool.inputs import container
from ptxtool.ir.module import TRIPLE
from ptxtool.policy import Policy
from ptxtool.toolkit import clang
from ptxtool.toolkit.cuda import Toolkit
from ptxtool.toolkit.process import run

LANGUAGES: dict[str, clang.Language] = {
    ".c": "c",
    ".cu": "cuda",
    **dict.fromkeys((".C", ".cc", ".cpp", ".cxx", ".c++"), "c++"),
}
IR_SUFFIXES = (".ll", ".bc")
_OWN_LIBC_FLAGS = ("-nostdinc", "-nostdlibinc", "--sysroot")


def compile_source(
    source: Path,
    output: Path,
    architectures: Sequence[Arch],
    policy: Policy,
    toolkit: Toolkit,
    user_flags: Sequence[str] = (),
) -> None:
    """With no architecture, C and C++ become bitcode for any GPU."""
    if not source.is_file():
        raise InputError(f"cannot read {source}: there is no such file")
    if output.exists() and output.samefile(source):
        raise InputError(f"the output {output} is also the source; give -o another name")
    if output.suffix.lower() in (".ptx", ".cubin", ".fatbin", ".ll"):
        way_out = f"compile to an object, then run 'ptxtool link OBJECT -o {output}'"
        raise UsageError(message(f"compile writes bitcode, not {output.suffix}", way_out))
    language = _language(source, user_flags)
    if not language:
        from ptxtool.link.read.scanner import assemble

        write_atomically(output, assemble(source))
        return
    compiler = clang.find_clang()
    libc = not any(flag.partition("=")[0] in _OWN_LIBC_FLAGS for flag in user_flags)
    command = [
        *compiler.command,
        *([] if language == "cuda" else ["-x", language]),
        *clang.language_flags(compiler, language, toolkit.ptx_version, libc=libc),
        *clang.policy_flags(policy),
    ]
    rest = [*user_flags, *_depfile_flags(user_flags, output), "-c", _as_argument(source)]
    if language == "cuda" and not architectures:
        architectures = toolkit.architectures[:1]
    commands: dict[Arch | None, Sequence[str]] = {
        arch: [*command, *clang.arch_flags(language, arch), *rest] for arch in architectures
    }
    compile_each(commands or {None: [*command, *rest]}, output, str(source))


def compile_each(commands: Mapping[Arch | None, Sequence[str]], output: Path, source: str) -> None:
    """Run clang commands that lack only `-o`, and pack their results into one object."""
    images = []
    with tempfile.TemporaryDirectory(prefix="ptxtool-") as scratch:
        for arch, command in commands.items():
            result = Path(scratch, f"{arch}.o")
            if run([*command, "-o", result], capture=False).returncode or not result.exists():
                raise InputError(f"cannot compile {source}" + (f" for {arch}" if arch else ""))
            images.append(container.Image(result.read_bytes(), TRIPLE, str(arch)))
    write_atomically(output, images[0].data if len(images) == 1 else container.pack(images))


def _language(source: Path, user_flags: Sequence[str]) -> clang.Language | None:
    """None for LLVM IR."""
    words = " ".join(user_flags).replace("-x ", "-x").split()
    for language in LANGUAGES.values():
        if f"-x{language}" in words:
            return language
    if source.suffix.lower() in IR_SUFFIXES:
        return None
    if found := LANGUAGES.get(source.suffix) or LANGUAGES.get(source.suffix.lower()):
        return found
    raise InputError(
        message(
            f"cannot tell the language of {source}",
            f"name it {', '.join([*LANGUAGES, *IR_SUFFIXES])}, or add '-- -x c', c++ or cuda",
        )
    )


def _depfile_flags(user_flags: Sequence[str], output: Path) -> list[str]:
    """clang writes to a scratch file, and would name side outputs after that."""
    flags = []
    if {"-MD", "-MMD"} & set(user_flags):
        if not any(flag.startswith(("-MT", "-MQ")) for flag in user_flags):
            flags += ["-MQ", str(output)]
        if not any(flag.startswith("-MF") for flag in user_flags):
            flags += ["-MF", str(output.with_suffix(".d"))]
    return flags


def _as_argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)
