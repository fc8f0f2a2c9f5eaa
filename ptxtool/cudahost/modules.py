"""A program's modules and kernels. A module is read and loaded when it is first needed."""

from dataclasses import dataclass, field
from functools import cached_property

from ptxtool.cudahost.images import Code
from ptxtool.device.occupancy import DEFAULT_SHARED
from ptxtool.emulator.loaded import LoadedModule
from ptxtool.formats.cubin import Kernel as Figures
from ptxtool.formats.ptx.module import Function


@dataclass(eq=False)
class Module:
    code: Code
    loaded: LoadedModule | None = None
    managed: dict[int, str] = field(default_factory=dict)  # by where the host keeps each's address
    kernels: dict[str, int] = field(default_factory=dict)  # the handles that have been given out


@dataclass(eq=False)
class Kernel:
    module: Module
    name: str
    asked_for_shared: int | None = None
    carveout: int = -1

    @property
    def function(self) -> Function:
        return self.module.code.ptx.functions[self.name]

    @cached_property
    def figures(self) -> Figures:
        return self.module.code.kernels.get(self.name) or Figures(self.name)

    @property
    def most_dynamic_shared(self) -> int:
        if self.asked_for_shared is None:
            return DEFAULT_SHARED - (self.figures.shared or 0)
        return self.asked_for_shared


@dataclass(eq=False)
class Variable:
    module: Module
    name: str
