"""Drive ptxas, nvlink and fatbinary.

They run in the current folder, on fixed relative names: some names end up in their output.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.policy import Policy
from ptxtool.support.errors import InputError, message
from ptxtool.support.process import run, unwind_when_terminated
from ptxtool.target.arch import Arch
from ptxtool.toolkit.cuda import CLONING, Toolkit
lazy from ptxtool.toolkit import libraries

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
    flags = [f"-arch={arch}", *_flags(ptx, policy, options), *_MODES[mode]]
    flags += ["module.ptx", "-o", "module.cubin"]
    return _run(toolkit.program("ptxas"), flags, "module.cubin", toolkit.ptxas_launcher, folder)


def _flags(ptx: str, policy: Policy, options: Sequence[str] = ()) -> list[str]:
    """An option may lower the policy's level of optimisation."""
    levels = [each for each in options if each.startswith("--opt-level=")]
    flags = [f"-O{min([policy.speed_level, *(int(each[-1]) for each in levels)])}"]
    if policy.debug_info == "full" and re.search(r"\.target .*\bdebug", ptx):
        flags += ["-g", "--dont-merge-basicblocks", "--return-at-end"]
    elif policy.debug_info == "lines" and ".loc" in ptx.replace(".local", ""):  # it embeds the PTX
        flags += ["-lineinfo"]
    return flags + [each for each in options if each not in levels]


def check(toolkit: Toolkit, ptx: str, arch: Arch, policy: Policy) -> Output:
    """For a virtual architecture ptxas only reads the PTX."""
    Path("module.ptx").write_text(ptx, encoding="utf-8")
    flags = [f"-arch=compute_{arch.number}{arch.suffix}", *_flags(ptx, policy), "-c", "module.ptx"]
    done = run([toolkit.program("ptxas"), *flags, "-o", os.devnull])
    return Output(None if done.returncode else b"", done.stdout)


def nvlink(toolkit: Toolkit, cubins: Sequence[bytes], arch: Arch, policy: Policy) -> Output:
    named = {f"{number}.cubin": cubin for number, cubin in enumerate(cubins)}
    flags = [f"-arch={arch}", *(["-g"] if policy.debug_info == "full" else [])]
    if library := toolkit.library_for("nvlink"):
        return Output(*libraries.link(library, named, flags))
    for name, cubin in named.items():
        Path(name).write_bytes(cubin)
    return _run(toolkit.program("nvlink"), [*flags, "-o", "linked.cubin", *named], "linked.cubin")


def fatbinary(
    toolkit: Toolkit,
    policy: Policy,
    options: Sequence[str],
    compression: Sequence[str],
    images: Sequence[tuple[Arch, str, bytes]],
) -> Output:
    """Each image is an architecture, `elf` or `ptx`, and its bytes. The driver compiles the PTX
    with the flags that ptxas had, `options` among them."""
    ptx = next((data.decode() for _, kind, data in images if kind == "ptx"), "")
    spelt_out = {"-lineinfo": "--generate-line-info"}
    for_the_jit = " ".join(spelt_out.get(each, each) for each in _flags(ptx, policy, options))
    named = [(f"{arch.number}{arch.suffix}", kind, data) for arch, kind, data in images]
    flags = ["-64", *(compression or ["-compress=false"]), *["-g"] * (policy.debug_info == "full")]
    if library := toolkit.library_for("fatbinary"):
        return Output(*libraries.pack(library, named, flags, for_the_jit))
    flags += ["--create=image.fatbin", f"--cmdline={for_the_jit}"]
    for arch, kind, data in named:
        name = f"sm_{arch}.{'cubin' if kind == 'elf' else kind}"
        Path(name).write_bytes(data)
        flags.append(f"--image3=kind={kind},sm={arch},file={name}")
    return _run(toolkit.program("fatbinary"), flags, "image.fatbin")


class Message(NamedTuple):
    severity: str  # warning, error or fatal
    line: int  # in the PTX, or 0
    text: str


def messages(log: str) -> list[Message]:
    found = re.findall(r"^\w+ +(?:.*, line (\d+); )?(warning|error|fatal) *: (.*)", log, re.M)
    return [Message(severity, int(line or 0), text.strip()) for line, severity, text in found]
