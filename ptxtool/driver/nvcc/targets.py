"""-arch, -code and -gencode: which GPUs to compile for, and what the fatbin holds for each."""

import re
from collections.abc import Iterable, Iterator

from ptxtool.driver.nvcc.command_line import CommandLine
from ptxtool.support.errors import UsageError, message, warn
from ptxtool.target.arch import Arch, Target, parse_targets, require_supported
from ptxtool.toolkit.cuda import Toolkit
lazy from ptxtool.target.gpus import installed_architectures

Code = tuple[Arch, Arch | None]  # what is compiled for, and the GPU of a cubin or None for PTX

_NAME = re.compile(r"(sm|compute|lto)_(\d+[af]?)")
_GENCODE = re.compile(r"arch=(\w+),code=([\w,]+)|code=([\w,]+),arch=(\w+)")


def asked_for(command: CommandLine, toolkit: Toolkit) -> tuple[Target, ...]:
    """Empty if the command names none."""
    codes: list[Code] = []
    for given in (each for each in command.given if each.name == "--generate-code"):
        found = _GENCODE.fullmatch(re.sub(r"""[][\s"'\\]""", "", given.value))
        if not found:
            headline = f"cannot read -gencode {given.value}"
            raise UsageError(message(headline, "write it as arch=compute_80,code=sm_80"))
        codes += _codes(found[1] or found[4], (found[2] or found[3]).split(","))
    arch, listed = command.value("--gpu-architecture"), command.value("--gpu-code")
    if listed:
        names = re.findall(r"\w+", listed)
        codes += _codes(arch or str(toolkit.architectures[0]), names)
    elif arch:
        codes += _shorthand(arch, toolkit)
    return merged(codes)


def default(toolkit: Toolkit) -> tuple[Target, ...]:
    return (Target(toolkit.architectures[0]),)


def merged(codes: Iterable[Code]) -> tuple[Target, ...]:
    by_arch: dict[Arch, set[Arch | None]] = {}
    for arch, gpu in codes:
        by_arch.setdefault(arch, set()).add(gpu)
    return tuple(
        Target(arch, arch in gpus, None in gpus, tuple(sorted(g for g in gpus if g and g != arch)))
        for arch, gpus in sorted(by_arch.items())
    )


def codes_of(targets: Iterable[Target]) -> Iterator[Code]:
    for arch, real, virtual, also in targets:
        yield from ((arch, gpu) for gpu in (*[arch] * real, *also, *[None] * virtual))


def require_all_supported(targets: Iterable[Target], toolkit: Toolkit) -> None:
    for arch, gpu in codes_of(targets):
        require_supported(arch, toolkit.architectures)
        require_supported(gpu or arch, toolkit.architectures)


def _named(name: str) -> tuple[str, Arch]:
    found = _NAME.fullmatch(name.lower())
    if not (found and (arch := Arch.named(found[2]))):
        headline = f"unknown architecture '{name}'"
        raise UsageError(message(headline, "write it as sm_80 or compute_80"))
    return found[1], arch


def _codes(virtual: str, names: Iterable[str]) -> Iterator[Code]:
    arch = _named(virtual)[1]
    for kind, gpu in map(_named, names):
        if not gpu._replace(suffix=gpu.suffix or arch.suffix).can_run(arch):
            raise UsageError(f"code for {gpu} cannot be made from {virtual}")
        # Every device link here is an LTO link, so code for one is code for its GPU.
        yield arch, None if kind == "compute" else arch if gpu == Arch(arch.number) else gpu


def _shorthand(name: str, toolkit: Toolkit) -> Iterator[Code]:
    if name == "native" and not installed_architectures():
        warn(f"there is no GPU for -arch=native, so the code is for {toolkit.architectures[0]}")
        name = str(toolkit.architectures[0])
    if name in ("all", "all-major", "native"):
        yield from codes_of(parse_targets(name, toolkit.architectures))
    else:
        kind, arch = _named(name)
        yield from [(arch, None), (Arch(arch.number), None), *[(arch, arch)] * (kind != "compute")]
