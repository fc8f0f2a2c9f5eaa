"""Build one device library into the cache: once, under a lock, and the same bytes everywhere.

The compiler is always Zig's clang, which is the one that its musl and libc++ were released with.
"""

import os
import sys
from functools import cache, partial
from pathlib import Path
lazy from concurrent.futures import ThreadPoolExecutor

from ptxtool.devicelib.flags import standalone_flags
from ptxtool.legalize import marks
from ptxtool.support.built_once import built_once
from ptxtool.support.cache import digest, key_of, remembered
from ptxtool.support.errors import InternalError, message
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.toolkit.clang import builtin_clang
from ptxtool.toolkit.zig import zig_lib
lazy from ptxtool.ir.module import IrModule
lazy from ptxtool.ir.syntax import seal
lazy from ptxtool.legalize import passes
lazy from ptxtool.prepare.unoptimized import take_marks

_PACKAGE = Path(__file__).parent
_OLDEST_PTX = 63


def built(folder: Path, file_name: str) -> Path:
    """The archive of a folder's sources, or with a name that ends in .o, its one object."""

    def build(into: Path) -> None:
        print(f"ptxtool: building the device library's {file_name}, once", file=sys.stderr)
        (into / file_name).write_bytes(_build(folder, file_name))

    return built_once("runtime", _key(folder), build) / file_name


@cache
def _key(folder: Path) -> str:
    zig = builtin_clang().command[0]
    version = remembered("zig", Path(zig), lambda: run([zig, "version"]).stdout)
    contents = _contents(_sources(folder)), _common_contents()
    flags = " ".join(_flags(folder, ".c") + _flags(folder, ".cpp"))
    for root in sorted(map(str, (_PACKAGE, zig_lib())), key=len, reverse=True):
        flags = flags.replace(root, "")
    return key_of(version, contents, flags)


@cache
def _common_contents() -> str:
    headers = [_PACKAGE / "include" / name for name in ("gpu", "libc", "libcxx")]
    repairs = [_PACKAGE.parent / name for name in ("ir", "legalize")]
    return _contents(
        [
            *(path for root in repairs for path in root.rglob("*.py")),
            *_PACKAGE.glob("src/*.h"),
            *(path for root in headers for path in root.rglob("*") if path.is_file()),
        ]
    )


def _contents(files: list[Path]) -> str:
    return key_of(sorted((path.name, digest(path.read_bytes())) for path in files))


def _sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".c", ".cpp"))


def _flags(folder: Path, suffix: str) -> list[str]:
    lib = zig_lib()
    if suffix == ".c":
        musl = lib / "libc" / "musl"
        flags = [
            *standalone_flags(builtin_clang(), "c", _OLDEST_PTX),
            "-std=gnu17",
            "-D_GNU_SOURCE=",
        ]
        flags += [f"-idirafter{musl / 'arch/generic'}"]
        # musl is written for these two.
        flags += ["-fno-strict-aliasing", "-fwrapv-pointer"]
        includes = [musl / "src/include", musl / "src/internal", musl / "src"]
    else:
        flags = [*standalone_flags(builtin_clang(), "c++", _OLDEST_PTX), "-std=gnu++23"]
        flags += ["-fno-exceptions", "-D_LIBCPP_BUILDING_LIBRARY", "-DLIBCXX_BUILDING_LIBCXXABI"]
        flags += ["-D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES"]
        includes = [lib, lib / "libcxx/src", lib / "libcxx/libc"]
    return [
        *flags,
        *(f"-isystem{path}" for path in includes),
        f"-I{folder.parent}",
        f"-ffile-prefix-map={lib}=zig",
        f"-ffile-prefix-map={_PACKAGE}=ptxtool",
        *_optimisation(folder),
        "-DNDEBUG",
        "-ffp-contract=off",
        "-fno-convergent-functions",
    ]


def _optimisation(folder: Path) -> list[str]:
    """Speed for what kernels call in loops. Size elsewhere, which makes links quicker."""
    return ["-O2"] if folder.name in ("core", "math", "sort") else ["-Oz", "-fno-unroll-loops"]


def _build(folder: Path, file_name: str) -> bytes:
    with scratch_folder() as scratch:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            members = list(pool.map(partial(_compile, scratch=scratch), _sources(folder)))
        if file_name.endswith(".o"):
            return members[0].read_bytes()
        archiver = [builtin_clang().command[0], "ar", "rcsD"]
        _check([*archiver, file_name, *(path.name for path in members)], scratch)
        return Path(scratch, file_name).read_bytes()


def _compile(source: Path, scratch: Path) -> Path:
    clang, folder = builtin_clang().command, source.parent
    member, flags = scratch / f"{source.stem}.o", _flags(folder, source.suffix)
    # It leaves clang unoptimised. Repairing and optimising it here spares every link the work.
    text = member.with_suffix(".ll")
    _check([*clang, *flags, "-S", source.name, "-o", str(text)], folder)
    module = IrModule(seal(text.read_text(encoding="ascii")))
    passes.on_input(passes.AS_WRITTEN, module)
    take_marks(module)
    text.write_text(str(module), encoding="ascii")
    flags = [*standalone_flags(builtin_clang(), "c", _OLDEST_PTX), *_optimisation(folder)]
    flags = [flag for flag in flags if flag not in marks.front_end_flags("c")]
    _check([*clang, *flags, "-Qunused-arguments", "-c", text.name, "-o", member.name], scratch)
    return member


def _check(command: list[str], folder: Path) -> None:
    done = run(command, cwd=folder)
    if done.returncode:
        raise InternalError(message("the device library does not build", *done.stdout.splitlines()))
