"""The ways in which a kernel can fail."""

from enum import Enum, auto

from ptxtool.support.errors import Aborted, KernelError


class Cause(Enum):
    TRAP = auto()
    ASSERTION = auto()
    MISALIGNED = auto()
    WILD = auto()  # an access, a call, a free, or the stack's end
    DEADLOCK = auto()  # or a divergent barrier
    RACE = auto()
    NOT_EMULATED = auto()


class Fault(KernelError):
    def __init__(self, report: str, cause: Cause) -> None:
        super().__init__(report)
        self.cause = cause


class AbortingFault(Fault, Aborted):
    pass
