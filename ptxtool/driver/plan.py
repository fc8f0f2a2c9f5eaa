"""Make the job for one source: tell its language, and choose our own flags for it."""

import re
from collections.abc import Sequence
from pathlib import Path

from ptxtool.devicelib.flags import Language
from ptxtool.driver import flags
from ptxtool.driver.dialects import meaning
from ptxtool.driver.dialects.words import grouped, value_of
from ptxtool.driver.job import Compile, Host
from ptxtool.legalize import marks
from ptxtool.policy import Policy
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import Arch
from ptxtool.toolkit.clang import find_clang
from ptxtool.toolkit.cuda import Toolkit
from ptxtool.toolkit.host_compiler import HostCompiler, find_host_compiler

LANGUAGES: dict[str, Language] = {
    ".c": "c",
    ".cu": "cuda",
    **dict.fromkeys((".C", ".cc", ".cpp", ".cxx", ".c++"), "c++"),
}
IR_SUFFIXES = (".ll", ".bc")
# Of a user's flags, these alone change ours. CMake looks for them too, so it is in both dialects.
DECIDING = "-nostdinc|-nostdlibinc|--sysroot(=.*)?|-O.*|-g(gdb|dwarf-?)?[0-9]?"
_SYSROOT_HEADERS = ("include/nvptx64-nvidia-cuda", "include", "usr/include")


def language_of(source: Path, user_flags: Sequence[str] = ()) -> Language | None:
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


def for_the_device(
    source: Path,
    output: Path,
    language: Language,
    architectures: Sequence[Arch],
    policy: Policy,
    toolkit: Toolkit,
    user_flags: Sequence[str],
) -> Compile:
    """With no architecture, C and C++ become bitcode for any GPU."""
    own = [] if language == "cuda" else ["-x", language]
    own += [*library_flags(language, toolkit, user_flags), *build_flags(policy, user_flags)]
    if language == "cuda" and not architectures:
        architectures = toolkit.architectures[:1]
    job = Compile(source, output, language, architectures, find_clang().command, own, user_flags)
    return job._replace(cuda_path=toolkit.root)


def for_both_sides(
    source: Path,
    output: Path,
    architectures: Sequence[Arch],
    policy: Policy,
    toolkit: Toolkit,
    user_flags: Sequence[str],
    *,
    is_relocatable: bool,
) -> Compile:
    compiler = host_compiler(user_flags)
    both = flags.both_sides_flags(toolkit, compiler, architectures)
    own = [*both, *flags.device_side_flags(toolkit, is_relocatable=is_relocatable)]
    own += flags.policy_flags(policy)
    hosts = [*both, *flags.host_side_flags(is_relocatable=is_relocatable)]
    job = Compile(source, output, "cuda", architectures, find_clang().command, own, user_flags)
    return job._replace(cuda_path=toolkit.root, host=Host(compiler, hosts, is_relocatable))


def host_compiler(user_flags: Sequence[str]) -> HostCompiler:
    named = meaning.last_value(user_flags, "--compiler-bindir")
    return find_host_compiler(named.strip('"'), meaning.for_the_host(user_flags))


def library_flags(
    language: Language, toolkit: Toolkit, user_flags: Sequence[str], host: str = ""
) -> list[str]:
    """With our C library's headers, unless the user has another."""
    libc = not any(re.fullmatch("-nostdinc|-nostdlibinc|--sysroot.*", each) for each in user_flags)
    roots = (value_of(flag, ("--sysroot=", "--sysroot")) for flag in grouped(user_flags))
    # clang looks in no sysroot for this target.
    last = [root for root in roots if root][-1:]
    sysroot = [f"-idirafter{root}/{folder}" for root in last for folder in _SYSROOT_HEADERS]
    return flags.language_flags(find_clang(), language, toolkit, libc=libc, host=host) + sysroot


def build_flags(
    policy: Policy, later: Sequence[str], earlier: Sequence[str] = (), *, has_host: bool = True
) -> list[str]:
    """The user's flags win, whether they stand after ours or before. `has_host` if kernels may
    share types with a host, which the link then checks."""
    level, debug = flags.policy_flags(policy)
    own = [debug] if any(each.startswith("-O") for each in earlier) else [level, debug]
    asked = [each for each in (*earlier, *later) if re.fullmatch(r"-g(gdb|dwarf-?)?\d?", each)]
    if not has_host or asked[-1:] == ["-g0"]:
        return own
    return own + marks.type_flags(keep=bool(asked) or policy.debug_info == "full")


def as_nvcc(job: Compile) -> Compile:
    """For a project that takes us for nvcc, and whose sources ask for that."""
    assert job.host
    more = ["--include=__ptxtool/as_nvcc.h", *["-D__CUDACC_DEBUG__"] * job.is_for_debugging]
    host = job.host._replace(own_flags=[*job.host.own_flags, *more])
    return job._replace(own_flags=[*job.own_flags, *more], host=host)
