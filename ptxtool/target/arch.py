"""GPU architectures, as CMAKE_CUDA_ARCHITECTURES and LLVM spell them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxtool.support.errors import InputError, message

TRIPLE = "nvptx64-nvidia-cuda"
LLVM_MAJOR = 22
LLVM_NEWEST_PTX = 90
LLVM_GENERATIONS = frozenset(
    {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121}
)

_SPELLING = re.compile(r"(sm_?|compute_?)?([1-9]\d?\.?\d)([af]?)(-real|-virtual)?")


class Arch(NamedTuple):
    number: int
    suffix: str = ""  # "a": this GPU's own features; "f": its family's

    def __str__(self) -> str:
        return f"sm_{self.number}{self.suffix}"

    @staticmethod
    def named(name: str) -> "Arch | None":
        match = _SPELLING.fullmatch(name)
        return Arch(int(match[2].replace(".", "")), match[3]) if match else None

    def can_run(self, built_for: "Arch") -> bool:
        """Whether IR or PTX that was compiled for `built_for` can be lowered for this GPU."""
        if built_for.suffix == "a":
            return self == built_for
        if built_for.suffix == "f" and not (
            self.suffix and self.number // 10 == built_for.number // 10
        ):
            return False
        return self.number >= built_for.number


class Target(NamedTuple):
    """An architecture, and what a fatbin holds for it."""

    arch: Arch
    real: bool = True  # a cubin
    virtual: bool = True  # PTX
    also: tuple[Arch, ...] = ()  # newer GPUs, whose cubins are assembled from this one's PTX

    def __str__(self) -> str:
        """As --arch reads it."""
        return f"{self.arch}{'-real' * (not self.virtual)}{'-virtual' * (not self.real)}"


def parse_targets(text: str, supported: Sequence[Arch]) -> tuple[Target, ...]:
    """Read an --arch list. The result is sorted, with each architecture once."""
    merged: dict[Arch, Target] = {}
    for word in re.findall(r"[^;,\s]+", text.lower()):
        for target in _expand(word, supported):
            seen = merged.get(target.arch, target)
            require_supported(target.arch, supported)
            merged[target.arch] = Target(
                target.arch, seen.real or target.real, seen.virtual or target.virtual
            )
    return tuple(sorted(merged.values()))


def _expand(word: str, supported: Sequence[Arch]) -> list[Target]:
    plain = [arch for arch in supported if not arch.suffix]
    if word in ("all", "all-major"):
        major = [arch for arch in plain if arch.number % 10 == 0 or arch == plain[0]]
        return [Target(a, virtual=a == major[-1]) for a in (plain if word == "all" else major)]
    if word == "native":
        return [Target(arch, virtual=False) for arch in _native()]
    if word == "off":
        return []
    match, arch = _SPELLING.fullmatch(word), Arch.named(word)
    if not match or not arch:
        raise InputError(message(f"unknown architecture '{word}'", _choices(supported)))
    only_ptx = match[4] == "-virtual" or word.startswith("compute")
    return [Target(arch, real=not only_ptx, virtual=match[4] != "-real")]


def _native() -> list[Arch]:
    from ptxtool.target.gpus import installed_architectures

    found = [Arch(number) for number in installed_architectures()]
    if not found:
        raise InputError(
            message(
                "architecture 'native' needs a GPU, and no NVIDIA driver or GPU was found",
                "name the architectures instead, such as '80;90', or use 'all-major'",
            )
        )
    return found


def require_supported(arch: Arch, supported: Sequence[Arch]) -> None:
    if arch in supported:
        return
    if arch.number in LLVM_GENERATIONS and arch.number < supported[0].number:
        raise InputError(
            message(
                f"this CUDA toolkit has dropped {arch}; its oldest architecture is {supported[0]}",
                "use CUDA 12: pip install 'ptxtool[cuda12]', and then ptxtool-nvcc12,",
                "--cuda-version 12, PTXTOOL_CUDA_VERSION=12, or PyPTX_CUDA_VERSION=12 in CMake",
            )
        )
    raise InputError(message(f"unknown architecture '{arch}'", _choices(supported)))


def _choices(supported: Sequence[Arch]) -> str:
    names = " ".join(f"{arch.number}{arch.suffix}" for arch in supported)
    return f"LLVM and this CUDA toolkit both know: {names}, and all, all-major, native"
