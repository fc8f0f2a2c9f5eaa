"""Pieces of device code, and the choice among those that were built from one source."""

from collections.abc import Sequence
from typing import NamedTuple

from ptxtool.target.arch import Arch

_BEST_LAST = ("ptx", "cubin", "ll", "bitcode")


class DeviceCode(NamedTuple):
    """One piece of device code."""

    name: str  # as messages show it
    form: str  # bitcode, ll, ptx or cubin
    data: bytes
    arch: Arch | None = None  # what its container, or a cubin's header, says that it is for
    only: tuple[str, ...] = ()  # of a large module: the functions that are wanted, if not all
    unknown_to_the_host: tuple[str, ...] = ()  # variables, where it is all of a program's code

    def suits(self, arch: Arch) -> bool:
        if not self.arch:
            return True
        same_generation = arch.number // 10 == self.arch.number // 10
        return arch.can_run(self.arch) and (same_generation or self.form != "cubin")


class Object(NamedTuple):
    """What one source was compiled to. One with no code is a host object."""

    name: str
    code: Sequence[DeviceCode]  # alternatives, for several architectures or in several forms
    indexed: Sequence[str] = ()  # what an archive's index says that it defines
    registered: Sequence[str] = ()  # what the host code in the same file looks up by name
    offloads: Sequence[tuple[int, str]] = ()  # the model and triple of each image, NVIDIA's or not
    host_is_bitcode: bool = False
    hooks: Sequence[str] = ()  # the functions that its host code wants from a device link
    is_for_debugging: bool = False
    is_demanded: bool = False  # a member that is linked whether or not anything needs it

    def code_for(self, arch: Arch | None) -> list[DeviceCode]:
        """What was built for the newest architecture that `arch` can run. If there is none, the
        nearest, so that the link can name the functions that are too new."""
        ranked = sorted(self.code, key=lambda c: (c.arch or Arch(0), _BEST_LAST.index(c.form)))
        suitable = [code for code in ranked if not arch or code.suits(arch)]
        return suitable[-1:] or ranked[:1]
