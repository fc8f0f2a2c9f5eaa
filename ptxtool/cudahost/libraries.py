"""Generate the stand-in libraries from the table of calls, and build them once, into the cache."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

lazy from elftools.elf.elffile import ELFFile
lazy from elftools.elf.sections import SymbolTableSection

from ptxtool.cudahost import headers
from ptxtool.cudahost.calls import table
from ptxtool.cudahost.headers import Headers
from ptxtool.support.built_once import built_once
from ptxtool.support.cache import digest, key_of
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import package_folders
from ptxtool.support.scratch import scratch_folder
lazy from ptxtool.toolkit.clang import build_for_the_host

DRIVER, RUNTIME = "libcuda.so.1", "libcudart.so.13"
PRELOADED = "libptxtool_runtime.so"  # a name for the runtime that no other folder has
_HERE = Path(__file__).parent
_START = """\
typedef unsigned long word;
typedef struct { unsigned x, y, z; } dim3;
typedef struct { word words[3]; } extent;
typedef struct { word words[4]; } pitched;
word __ptxtool_forward(void *);
"""


class Libraries(NamedTuple):
    folder: Path
    names: list[str]  # of the calls, by number; the driver's come first
    headers: Headers


def built() -> Libraries:
    wheel = _wheel()
    status = (wheel / "include" / "cuda.h").stat()
    own = [
        digest((_HERE / name).read_bytes()) for name in ("forward.c", "headers.py", "libraries.py")
    ]
    signatures = sorted((name, each.signature) for name, each in table.CALLS.items())
    key = key_of(own, signatures, status.st_size, status.st_mtime_ns)
    folder = built_once("stand-ins", key, lambda into: _build(wheel, into))
    names, facts = json.loads((folder / "record.json").read_bytes())
    return Libraries(folder, names, Headers(*facts))


def _wheel() -> Path:
    for folder in package_folders("nvidia"):
        if (folder / "cu13" / "lib" / RUNTIME).is_file():
            return folder / "cu13"
    raise InputError(message("CUDA's runtime is missing", "pip install nvidia-cuda-runtime"))


def _build(wheel: Path, folder: Path) -> None:
    facts = headers.read(wheel / "include")
    driver = sorted({symbol for forms in facts.driver_symbols.values() for _, symbol in forms})
    runtime = _exported(wheel / "lib" / RUNTIME)
    names = [*driver, *runtime]
    numbers = {name: number for number, name in enumerate(names)}
    listed = f"void *const __ptxtool_driver_functions[] = {{{', '.join(driver)}}};\n"
    with scratch_folder() as scratch:
        (scratch / "driver.c").write_text(_source(driver, numbers) + listed)
        (scratch / "runtime.c").write_text(_source(runtime, numbers))
        (scratch / "versions").write_text(f"{RUNTIME} {{ global: *; }};\n")
        shutil.copy(_HERE / "forward.c", scratch)
        (scratch / "empty.c").touch()
        sources = "driver.c", "runtime.c", "forward.c", "empty.c"
        build_for_the_host(scratch, "clang", "-c", "-w", "-fPIC", "-ffreestanding", *sources)
        link = ("ld.lld", "-shared", "-Bsymbolic", "-z", "nodelete")
        # Only for its name: the loader has to make the C library ready before ours.
        build_for_the_host(scratch, *link, "-soname", "libc.so.6", "-o", "libc", "empty.o")
        build_for_the_host(
            scratch, *link, "-soname", DRIVER, "-o", DRIVER, "driver.o", "forward.o", "libc"
        )
        options = "--version-script=versions", "-rpath=$ORIGIN", "--disable-new-dtags"
        build_for_the_host(
            scratch, *link, *options, "-soname", RUNTIME, "-o", RUNTIME, "runtime.o", DRIVER
        )
        for library in DRIVER, RUNTIME:
            shutil.copy(scratch / library, folder)
            (folder / library.rpartition(".")[0]).symlink_to(library)
    (folder / PRELOADED).symlink_to(RUNTIME)
    (folder / "record.json").write_text(json.dumps([names, facts]))


def _exported(library: Path) -> list[str]:
    with library.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym")
        assert isinstance(symbols, SymbolTableSection)
        defined = (each for each in symbols.iter_symbols() if each["st_shndx"] != "SHN_UNDEF")
        return sorted({each.name for each in defined if each["st_info"]["type"] == "STT_FUNC"})


def _source(names: Iterable[str], numbers: dict[str, int]) -> str:
    """A function for each name. One that the table lacks has no arguments to send."""
    lines = [_START]
    for name in names:
        call = table.find(name)
        types = [table.KINDS[kind].c_type for kind in call.signature] if call else []
        declared = [f"{each} a{index}" for index, each in enumerate(types)]
        fields = "".join(f" _Alignas(8) {each};" for each in declared)
        values = "".join(f", a{index}" for index in range(len(types)))
        lines.append(
            f"word {name}({', '.join(declared) or 'void'}) {{\n"
            f"  struct {{ word number, size;{fields} }}"
            f" call = {{{numbers[name]}, sizeof call{values}}};\n"
            "  return __ptxtool_forward(&call);\n}\n"
        )
    return "".join(lines)
