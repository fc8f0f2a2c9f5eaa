"""A folder that looks like an installed CUDA toolkit, for the build systems that expect one.

NVIDIA's wheels have no lib64, no libcudart.so and no libcuda to link against, and CUDA 12's are a
folder each. This has links to their files. Build folders keep its paths, so it is not in the cache.
"""

import contextlib
import fcntl
import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from ptxtool.driver.headers import folders
from ptxtool.support.cache import key_of
from ptxtool.support.files import private_folder, write_atomically
from ptxtool.support.scratch import scratch_folder
from ptxtool.toolkit.clang import build_for_the_host
from ptxtool.toolkit.cuda import LINKS_TO, Toolkit

_DRIVER_HEADERS = ("cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h", "cudaProfiler.h")
_FOLDERS = (".", "bin", "include", "lib64", "lib64/stubs", "nvvm")
STEP = "bin/ptxtool-step"  # what a dry run lists for a CUDA source
_SCRIPTS = {"bin/nvcc": "", STEP: "--step= "}
_STUB_LIBRARY = 34  # the status that says so


def cuda_home(toolkit: Toolkit) -> Path:
    """Brought up to date with the wheels that are installed now."""
    name = f"cuda-{toolkit.version}-{key_of(toolkit.root, sys.executable)[:8]}"
    home, links = _data_folder() / name, dict(reversed(list(_links(toolkit))))
    record = key_of(sorted(links.items()), _SCRIPTS).encode()
    if _is_current(home, record):
        return home
    for folder in _FOLDERS:
        (home / folder).mkdir(parents=True, exist_ok=True)
    with open(home / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_current(home, record):
            _fill(home, links, toolkit)
            write_atomically(home / "record", record)
    return home


def _data_folder() -> Path:
    with contextlib.suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "ptxtool"
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.absolute()
    return private_folder("toolkits")


def _is_current(home: Path, record: bytes) -> bool:
    with contextlib.suppress(OSError):
        return (home / "record").read_bytes() == record
    return False


def _links(toolkit: Toolkit) -> Iterator[tuple[str, Path]]:
    """The first of each name counts."""
    yield LINKS_TO, toolkit.root
    yield from ((f"nvvm/{each.name}", each) for each in sorted((toolkit.root / "nvvm").glob("*")))
    yield from ((f"nvvm/{name}", Path("..", name)) for name in ("include", "lib64"))
    for root in _roots(toolkit):
        for folder in "bin", "include", "lib64", "lib", "lib64/stubs":
            for name in sorted(os.listdir(root / folder)) if (root / folder).is_dir() else ():
                place = folder.replace("lib64", "lib").replace("lib", "lib64")
                if name not in ("nvcc", "nvcc.profile", "stubs", "libcuda.so"):
                    yield f"{place}/{name}", root / folder / name
                    if versioned := re.fullmatch(r"(lib.*\.so)\.\d+", name):
                        yield f"{place}/{versioned[1]}", root / folder / name


def _roots(toolkit: Toolkit) -> list[Path]:
    """The toolkit's own, and those with further libraries for the same major version of CUDA."""
    others = (each.parent for each in folders.library_folders(toolkit))
    return [*toolkit.pieces, *(root for root in others if _has_libraries_for(root, toolkit))]


def _has_libraries_for(root: Path, toolkit: Toolkit) -> bool:
    if not any((root / each).is_dir() for each in ("lib", "lib64")) or (root / LINKS_TO).exists():
        return False
    majors = {path.name.split(".")[2] for path in root.glob("lib*/libcudart.so.*")}
    return majors <= {toolkit.version.partition(".")[0]}


def _fill(home: Path, links: dict[str, Path], toolkit: Toolkit) -> None:
    for folder in _FOLDERS:
        for path in filter(Path.is_symlink, list((home / folder).iterdir())):
            # What another shell's CUDA_HOME has added stays, as its build folders use it.
            name = str(path.relative_to(home))
            if not path.exists() or links.get(name, path.readlink()) != path.readlink():
                path.unlink()
    for name, target in links.items():
        if not (home / name).is_symlink():
            (home / name).symlink_to(target)
    python, root = shlex.quote(sys.executable), shlex.quote(str(toolkit.root))
    for name, first in _SCRIPTS.items():
        line = f'PTXTOOL_CUDA_PATH={root} exec {python} -P -m ptxtool nvcc {first}"$@"'
        write_atomically(home / name, os.fsencode(f"#!/bin/sh\n{line}\n"), executable=True)
    if not (stub := home / "lib64/stubs/libcuda.so").exists():
        write_atomically(stub, _stub_of_the_driver(home / "include"))


def _stub_of_the_driver(include: Path) -> bytes:
    """To link against where no driver is installed. A program that did so loads the real one."""
    texts = ((include / name).read_text() for name in _DRIVER_HEADERS if (include / name).exists())
    found = (re.findall(r"CUDAAPI\s+(cu\w+)|\b(cu[A-Z]\w*_v\d+)\b", text) for text in texts)
    names = sorted({declared or versioned for each in found for declared, versioned in each})
    lines = (
        f'int {name}{ending}(void) __attribute__((alias("stub")));\n'
        for name in names
        for ending in ("", "_ptsz", "_ptds")
    )
    with scratch_folder() as scratch:
        stub = f"static int stub(void) {{ return {_STUB_LIBRARY}; }}\n"
        (scratch / "stub.c").write_text(stub + "".join(dict.fromkeys(lines)))
        build_for_the_host(scratch, "clang", "-c", "-fPIC", "stub.c")
        build_for_the_host(scratch, "ld.lld", "-shared", "-soname=libcuda.so.1", "stub.o")
        return (scratch / "a.out").read_bytes()
