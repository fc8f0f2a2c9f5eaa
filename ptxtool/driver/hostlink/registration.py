"""The object that a device link writes: a fatbin, and the code that registers it."""

import json
from collections.abc import Sequence

from ptxtool.driver.both_sides import FATBIN
from ptxtool.driver.headers.folders import AROUND_THE_WRAPPERS
from ptxtool.formats.elf import Elf
from ptxtool.inputs.host import NVCCS_HOOK
from ptxtool.support.errors import InternalError, message
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.toolkit.clang import find_clang


def object_file(
    triple: str,
    fatbin: bytes = b"",
    registered: Sequence[str] = (),
    hooks: Sequence[str] = (),
    nvccs_hooks: Sequence[str] = (),
) -> bytes:
    """`hooks` only have to be there. The objects that call `nvccs_hooks` register themselves."""
    with scratch_folder() as scratch:
        source = _source(registered, hooks, nvccs_hooks)
        (scratch / "device_link.cpp").write_text(source, errors="surrogateescape")
        flags = ["-target", triple, "-O1", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-w"]
        flags += [f"-I{AROUND_THE_WRAPPERS}"]
        done = run([*find_clang().command, *flags, "-c", "device_link.cpp"], cwd=scratch)
        if done.returncode:
            said = done.stdout.splitlines()[:9]
            raise InternalError(message("the registration does not compile", *said))
        return Elf((scratch / "device_link.o").read_bytes()).with_section(FATBIN, fatbin)


def wrapper_of(hook: str) -> str:
    """A symbol of the object of nvcc's that calls this hook."""
    return hook.replace(NVCCS_HOOK, "__fatbinwrap_", 1)


def _source(registered: Sequence[str], hooks: Sequence[str], nvccs_hooks: Sequence[str]) -> str:
    def named(symbol: str) -> str:
        return f"__asm__({json.dumps(symbol, ensure_ascii=False)})"

    # An entry is weak, since the host's linker may leave out the archive member that has it.
    weak = '__attribute__((weak, visibility("hidden")))'
    lines = [
        f"extern char entry{n} {named(f'.offloading.entry.{name}')} {weak};"
        for n, name in enumerate(registered)
    ]
    entries = "".join(f"&entry{n}, " for n in range(len(registered)))
    lines += [
        f"static const void *const __ptxtool_entries[] = {{{entries}0}};",
        f"static const int __ptxtool_entry_count = {len(registered)};",
        f"#define __PTXTOOL_NVCC_OBJECTS__ {len(nvccs_hooks)}",
        "#include <__ptxtool/registration.h>",
        *(f"{weak} void {each}() {{ __ptxtool_init_module(); }}" for each in hooks),
    ]
    for number, hook in enumerate(nvccs_hooks):
        lines += [
            f"extern char {wrapper_of(hook)};",  # which makes the host's linker take that object
            f"__attribute__((used)) static const void *const wanted{number} = &{wrapper_of(hook)};",
            f"void {hook}(void (*callback)(void **)) {{ __ptxtool_arrive(callback); }}",
        ]
    return "\n".join(['extern "C" {', *lines, "}", ""])
