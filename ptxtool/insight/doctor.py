"""Examine an installation: each check says what is in use and why, or what to do about it."""

import os
import re
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ptxtool import __version__
from ptxtool.insight import trial
from ptxtool.support.cache import cache_dir, size_limit
from ptxtool.support.errors import InputError, ToolError, message
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.target import drivers
from ptxtool.target.arch import LLVM_MAJOR, Arch, require_supported
from ptxtool.toolkit.clang import builtin_clang, find_clang
from ptxtool.toolkit.cuda import INSTALL_CUDA_12, Toolkit, find_toolkit
from ptxtool.workers.pool import Crash, Workers
lazy from ptxtool.run import Module, NoGpu
lazy from ptxtool.target.gpus import CudaDriver, installed_architectures

OK, NOTE, BROKEN, SKIPPED = "ok", "note", "broken", "skipped"
_OLDEST_CMAKE = (3, 25)
_REINSTALL = "pip install --force-reinstall"
_EMPTY_PTX = b".version 6.3\n.target sm_50\n.address_size 64\n"
_FINDS_US = "cmake_minimum_required(VERSION 3.25)\nproject(trial NONE)\nfind_package(PyPTX)\n"

Result = tuple[str, str]  # a state and a message


class Finding(NamedTuple):
    subject: str
    state: str
    text: str


def examine() -> Iterator[Finding]:
    broken = set()
    for subject, check, needs in _CHECKS:
        missing = [each for each in needs if each in broken]
        state, text = (SKIPPED, f"it needs {' and '.join(missing)}") if missing else _apart(check)
        if state == BROKEN:
            broken.add(subject)
        yield Finding(subject, state, text)


def _apart(check: Callable[[], Result]) -> Result:
    """In a process of its own, since a damaged library or driver can kill the one that loads it."""
    try:
        with Workers(1) as workers:
            (result,) = workers.map("check", partial(_from, Path.cwd()), [check])
    except (ToolError, OSError) as error:
        return BROKEN, str(error)
    if isinstance(result, Crash):
        return BROKEN, message(f"the check died: {result.last_words}", f"{_REINSTALL} ptxtool")
    return result


def _from(folder: Path, check: Callable[[], Result]) -> Result:
    os.chdir(folder)  # the environment may hold relative paths
    return check()


def _ptxtool() -> Result:
    text = f"{__version__}, on Python {sys.version.split()[0]} ({sys.executable})"
    scripts, found = sysconfig.get_path("scripts"), shutil.which("ptxtool")
    ours = shutil.which("ptxtool", path=scripts)
    if ours and not (found and os.path.samefile(found, ours)):
        instead = f"PATH leads to another ptxtool, {found}" if found else "PATH has no ptxtool"
        return NOTE, message(text, f"{instead}: activate this environment, or add {scripts}")
    return OK, text


def _clang() -> Result:
    clang = find_clang()
    builtin_clang()  # it builds the device libraries, whichever clang is chosen
    if not clang.version:
        raise InputError(message(f"{clang.command[0]} does not run", f"{_REINSTALL} ziglang"))
    return OK, message(f"{clang.version} ({' '.join(clang.command)})", f"from {clang.chosen_by}")


def _llvm() -> Result:
    way_out = f"{_REINSTALL} ptxtool, which brings the llvmlite of LLVM {LLVM_MAJOR}"
    try:
        import llvmlite
        from llvmlite import binding

        binding.initialize_all_targets()
        binding.Target.from_triple("nvptx64-nvidia-cuda")
    except (ImportError, OSError, RuntimeError) as error:
        raise InputError(message(f"llvmlite is unusable: {error}", way_out)) from None
    version = ".".join(map(str, binding.llvm_version_info))
    if binding.llvm_version_info[0] != LLVM_MAJOR:
        raise InputError(message(f"llvmlite {llvmlite.__version__} has LLVM {version}", way_out))
    return OK, message(version, f"from the llvmlite {llvmlite.__version__} wheel")


def _toolkit() -> Result:
    toolkit = find_toolkit()
    if not toolkit.libdevice.is_file():
        way_out = f"set PTXTOOL_CUDA_PATH to a whole toolkit, or {_REINSTALL} nvidia-nvvm"
        raise InputError(message(f"{toolkit.libdevice} is missing", way_out))
    oldest, newest = toolkit.architectures[0], Arch(toolkit.architectures[-1].number)
    text = message(
        f"CUDA {toolkit.version}, for {oldest} to {newest} ({toolkit.root})",
        f"from {toolkit.chosen_by}",
        f"its cubins need at least driver {_driver_for(toolkit)}",
    )
    if missing := [name for name in ("nvlink", "fatbinary") if not toolkit.has(name)]:
        cost = f"it has no {' or '.join(missing)}: for fatbins and programs, {toolkit.advice}"
        return NOTE, message(text, cost)
    return OK, text


def _driver_for(toolkit: Toolkit) -> drivers.Release:
    return drivers.of_cuda(int(toolkit.version.partition(".")[0]) * 10)


def _gpu() -> Result:
    try:
        with Module(_EMPTY_PTX, device="gpu", stack_size=1024, heap_size=1 << 20) as module:
            description = module.device
    except NoGpu as reason:
        return NOTE, message(
            str(reason).splitlines()[0],
            "builds need none, and programs and tests run on the CPU emulator",
            "name architectures, such as '80;90', in place of 'native'",
        )
    for number in installed_architectures():
        require_supported(Arch(number), find_toolkit().architectures)
    driver, needed = drivers.of_cuda(CudaDriver().version), _driver_for(find_toolkit())
    text = message(
        f"{description}, with driver {driver}", "the first that CUDA_VISIBLE_DEVICES leaves visible"
    )
    if driver.cuda < needed.cuda:
        way_out = f"update it, or {INSTALL_CUDA_12} and set PTXTOOL_CUDA_VERSION=12"
        raise InputError(message(text, f"the toolkit's cubins need {needed}", way_out))
    return OK, text


def _cache() -> Result:
    folder, limit = cache_dir(), size_limit()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"room")
    except OSError as error:
        headline = f"cannot write to {folder}: {error.strerror}"
        raise InputError(message(headline, "set PTXTOOL_CACHE_DIR to a writable folder")) from None
    chosen_by = next(filter(os.environ.get, ("PTXTOOL_CACHE_DIR", "XDG_CACHE_HOME")), "HOME")
    if folder.name.startswith("ptxtool-cache-") and chosen_by != "PTXTOOL_CACHE_DIR":
        chosen_by = f"TMPDIR, as {chosen_by} cannot hold it"
    return OK, message(f"{folder}, up to {limit >> 20} MiB of links", f"from {chosen_by}")


def _cmake() -> Result:
    needed = (
        f"only CMake projects need it: pip install 'cmake>={_OLDEST_CMAKE[0]}.{_OLDEST_CMAKE[1]}'"
    )
    cmake = shutil.which("cmake")
    if not cmake:
        return NOTE, message("PATH has no cmake", needed)
    version = re.search(r"version ((\d+)\.(\d+)\S*)", run([cmake, "--version"]).stdout)
    if not version or (int(version[2]), int(version[3])) < _OLDEST_CMAKE:
        problem = f"is CMake {version[1]}, which is too old" if version else "does not run"
        raise InputError(message(f"{cmake} {problem}", needed))
    text = message(f"{version[1]} ({cmake})", "from PATH")
    with scratch_folder() as folder:
        Path(folder, "CMakeLists.txt").write_text(_FINDS_US)
        generator = ["-GNinja"] if shutil.which("ninja") else []
        done = run([cmake, *generator, "-S", folder, "-B", Path(folder, "build")])
    if done.returncode:
        said = done.stdout[done.stdout.find("CMake Error") :].split("\n")
        raise InputError(message(text, "find_package(PyPTX) fails:", *said[:8]))
    if "PyPTXConfig.cmake" in done.stdout:
        hint = 'activate the environment, or pass -DPyPTX_DIR="$(ptxtool config --cmake-dir)"'
        return NOTE, message(text, f"it does not find PyPTX by itself: {hint}")
    return OK, text


# Each with the checks without which it would only repeat their complaints.
_CHECKS: tuple[tuple[str, Callable[[], Result], tuple[str, ...]], ...] = (
    ("ptxtool", _ptxtool, ()),
    ("clang", _clang, ()),
    ("LLVM", _llvm, ()),
    ("toolkit", _toolkit, ()),
    ("CMake", _cmake, ("clang", "toolkit")),
    ("GPU", _gpu, ()),
    ("cache", _cache, ()),
    ("trial", lambda: (OK, trial.build_and_run()), ("clang", "LLVM", "toolkit")),
)
