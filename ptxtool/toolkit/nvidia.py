"""Drive ptxas, nvlink and fatbinary.

They run in the current folder, on fixed relative names: some names end up in their output.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.arch import Arch
from ptxtool.errors import InputError, message
from ptxtool.policy import Policy
from ptxtool.process import run, unwind_when_terminated
from ptxtool.toolkit.cuda import CLONING, Toolkit

# What ptxas makes. EXTENSIBLE is compiled as a whole program is, free of the calling convention,
# but nvlink can join it to others and bind its variables. CLONED is relocatable, and spares a
# kernel the convention by giving it its own copy of each static function.
FINISHED, EXTENSIBLE, CLONED, RELOCATABLE = "finished", "extensible", "cloned", "relocatable"
_MODES = {
    FINISHED: [],
    EXTENSIBLE: ["--extensible-whole-program"],
    CLONED: ["-c", f"{CLONING}=true"],
    RELOCATABLE: ["-c"],
}
# A tenth of a short ptxas run goes on faulting in its heap.
_FEWER_PAGE_FAULTS = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"}


class Output(NamedTuple):
    data: bytes | None  # None if the program failed
    log: str


def _run(
    program: Path,
    arguments: Sequence[str],
    output: str,
    launcher: Sequence[str] = (),
    folder: Path = Path(),
) -> Output:
    unwind_when_terminated()
    done = run([*launcher, program, *arguments], cwd=folder, env=_FEWER_PAGE_FAULTS)
    if done.returncode < 0:
        return Output(None, f"{done.stdout}\n{program.name} died of signal {-done.returncode}")
    # A launcher's own failure is no verdict on the code.
    if launcher and (
        not messages(done.stdout) if done.returncode else not (folder / output).exists()
    ):
        headline = f"{launcher[0]} did not run {program.name}"
        raise InputError(
            message(
                headline,
                *done.stdout.splitlines()[-5:],
                "mend it, or link without --ptxas-launcher",
            )
        )
    return Output(None if done.returncode else (folder / output).read_bytes(), done.stdout)


def ptxas(
    toolkit: Toolkit,
    ptx: str,
    arch: Arch,
    policy: Policy,
    mode: str = FINISHED,
    options: Sequence[str] = (),
    folder: Path = Path(),
) -> Output:
    (folder / "module.ptx").write_text(ptx, encoding="utf-8")
    flags = [f"-arch={arch}", f"-O{policy.speed_level}"]
    if policy.debug_info == "full" and re.search(r"\.target .*\bdebug", ptx):
        flags += ["-g", "--dont-merge-basicblocks", "--return-at-end"]
    elif policy.debug_info == "lines" and ".loc" in ptx.replace(".local", ""):  # it embeds the PTX
        flags += ["-lineinfo"]
    flags += [*_MODES[mode], *options]
    flags += ["module.ptx", "-o", "module.cubin"]
    return _run(toolkit.program("ptxas"), flags, "module.cubin", toolkit.ptxas_launcher, folder)


def nvlink(toolkit: Toolkit, cubins: Sequence[bytes], arch: Arch, policy: Policy) -> Output:
    names = [f"{number}.cubin" for number in range(len(cubins))]
    for name, cubin in zip(names, cubins, strict=True):
        Path(name).write_bytes(cubin)
    flags = [f"-arch={arch}", *["-g"] * (policy.debug_info == "full"), "-o", "linked.cubin"]
    return _run(toolkit.program("nvlink"), [*flags, *names], "linked.cubin")


def fatbinary(
    toolkit: Toolkit, images: Sequence[tuple[Arch, str, bytes]], *, debug: bool
) -> Output:
    """Each image is an architecture, `elf` or `ptx`, and its bytes."""
    flags = ["--64", "--compress=false", "--create=image.fatbin", *["-g"] * debug]
    for arch, kind, data in images:
        name = f"{arch}.{'cubin' if kind == 'elf' else kind}"
        Path(name).write_bytes(data)
        flags.append(f"--image3=kind={kind},sm={arch.number}{arch.suffix},file={name}")
    return _run(toolkit.program("fatbinary"), flags, "image.fatbin")


class Message(NamedTuple):
    severity: str  # warning, error or fatal
    line: int  # in the PTX, or 0
    text: str


def messages(log: str) -> list[Message]:
    found = re.findall(r"^\w+ +(?:.*, line (\d+); )?(warning|error|fatal) *: (.*)", log, re.M)
    return [Message(severity, int(line or 0), text.strip()) for line, severity, text in found]
