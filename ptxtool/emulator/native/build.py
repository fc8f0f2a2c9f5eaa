"""Compiles the emulator's C for the host, with the built-in clang."""

import ctypes
import mmap
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path

from ptxtool.emulator import abi, host
from ptxtool.support.scratch import scratch_folder
from ptxtool.toolkit.clang import build_for_the_host

_HERE = Path(__file__).parent
_FLAGS = ("-O2", "-std=gnu23", "-fPIC", "-nostdinc", "-fvisibility=hidden", "-ffp-contract=off")
# Nothing here returns to where it was called from, or has a library for such checks.
_UNGUARDED = ("-fno-stack-protector", "-fcf-protection=none", "-fno-asynchronous-unwind-tables")


def build(sources: Sequence[Path]) -> bytes:
    """The IR that hot code inlines, a zero, and the shared library."""
    parts = {
        "inlined.ll": [each for each in sources if "\nHOT " in each.read_text()],
        "all.o": sources,
    }
    with scratch_folder() as folder:
        (folder / "abi.h").write_text("\n".join(_header()) + "\n")
        for output, files in parts.items():
            names = [each.relative_to(_HERE) for each in files if each.suffix == ".c"]
            (folder / "unit.c").write_text("".join(f'#include "{each}"\n' for each in names))
            form = ("-c",) if output == "all.o" else ("-S", "-emit-llvm", "-DINLINED")
            flags = *_FLAGS, *_UNGUARDED, *form, "-I.", f"-I{_HERE}"
            build_for_the_host(folder, "clang", *flags, "unit.c", "-o", output)
        build_for_the_host(folder, "ld.lld", "-shared", "-Bsymbolic", "all.o", "-o", "all.so")
        inlined = _for_inlining((folder / "inlined.ll").read_text())
        return inlined.encode() + b"\0" + (folder / "all.so").read_bytes()


def _header() -> Iterator[str]:
    for name, value in vars(abi).items():
        if isinstance(value, int) and name.isupper():
            yield f"#define {name} {value}ul"
        elif isinstance(value, type) and issubclass(value, IntEnum):
            yield from (f"#define {name.upper()}_{each.name} {each.value}" for each in value)
        elif isinstance(value, type) and issubclass(value, ctypes.Structure):
            yield f"#define {name.upper()}_HEAD u64 {', '.join(f[0] for f in value._fields_)}"
    yield f"#define RESERVING {host.RESERVING}"
    yield f"#define HUGE_PAGES {mmap.MADV_HUGEPAGE}\n#define SMALL_PAGES {mmap.MADV_NOHUGEPAGE}"


def _for_inlining(text: str) -> str:
    """To follow generated code in one module, which calls the library by address."""
    text = re.sub(r"^(?:target |source_filename|declare |!llvm\.).*\n", "", text, flags=re.M)
    text = re.sub(
        r"^define (?:dso_local |hidden |internal )*", "define internal ", text, flags=re.M
    )
    # Device memory is a type of its own, which never overlaps the emulator's records.
    root = re.search(r'^(!\d+) = !\{!"omnipotent char"', text, flags=re.M)
    assert root
    return f'{text}!9998 = !{{!"device", {root[1]}, i64 0}}\n!9999 = !{{!9998, !9998, i64 0}}\n'
