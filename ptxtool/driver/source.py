"""What `ptxtool compile` does with a source: tell its language, and choose its flags."""

import re
from collections.abc import Sequence
from pathlib import Path

from ptxtool.devicelib.flags import Language
from ptxtool.driver.command import Compile, grouped, value_of
from ptxtool.driver.driver import compile_object
from ptxtool.driver.flags import language_flags, policy_flags
from ptxtool.legalize import marks
from ptxtool.policy import Policy
from ptxtool.support.errors import InputError, UsageError, message
from ptxtool.support.files import write_atomically
from ptxtool.target.arch import Arch
from ptxtool.toolkit import clang
from ptxtool.toolkit.cuda import Toolkit

LANGUAGES: dict[str, Language] = {
    ".c": "c",
    ".cu": "cuda",
    **dict.fromkeys((".C", ".cc", ".cpp", ".cxx", ".c++"), "c++"),
}
IR_SUFFIXES = (".ll", ".bc")
_OWN_LIBC_FLAGS = ("-nostdinc", "-nostdlibinc", "--sysroot")
_SYSROOT_HEADERS = ("include/nvptx64-nvidia-cuda", "include", "usr/include")


def compile_source(
    source: Path,
    output: Path,
    architectures: Sequence[Arch],
    policy: Policy,
    toolkit: Toolkit,
    user_flags: Sequence[str] = (),
    compiler: str = "clang",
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
    if compiler == "nvcc" and language != "cuda":
        raise UsageError(message(f"{source} is not CUDA C++", "--compiler nvcc is for .cu files"))
    if not language:
        from ptxtool.prepare.preparer import assemble

        write_atomically(output, assemble(source))
        return
    found = clang.find_clang()
    libc = not any(flag.partition("=")[0] in _OWN_LIBC_FLAGS for flag in user_flags)
    own_flags = [
        *([] if language == "cuda" else ["-x", language]),
        *language_flags(found, language, toolkit, libc=libc),
        *_sysroot_flags(user_flags),
        *policy_flags(policy),
        *_type_flags(policy, user_flags),
    ]
    if language == "cuda" and not architectures:
        architectures = toolkit.architectures[:1]
    job = Compile(source, output, language, architectures, found.command, own_flags, user_flags)
    compile_object(job._replace(compiler=compiler, cuda_path=toolkit.root))


def _sysroot_flags(user_flags: Sequence[str]) -> list[str]:
    """clang looks in no sysroot for this target."""
    given = (value_of(flag, ("--sysroot=", "--sysroot")) for flag in grouped(user_flags))
    last = [root for root in given if root][-1:]
    return [f"-idirafter{root}/{folder}" for root in last for folder in _SYSROOT_HEADERS]


def _type_flags(policy: Policy, user_flags: Sequence[str]) -> list[str]:
    levels = [flag for flag in user_flags if re.fullmatch(r"-g(gdb|dwarf-?)?\d?", flag)]
    if levels[-1:] == ["-g0"]:
        return []
    return marks.type_flags(keep=bool(levels) or policy.debug_info == "full")


def _language(source: Path, user_flags: Sequence[str]) -> Language | None:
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
