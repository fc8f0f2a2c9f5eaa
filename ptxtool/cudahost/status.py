"""CUDA's error codes. The runtime and the driver agree on these."""

from enum import IntEnum


class Status(IntEnum):
    SUCCESS = 0
    INVALID_VALUE = 1
    OUT_OF_MEMORY = 2
    NOT_INITIALIZED = 3
    INVALID_CONFIGURATION = 9
    INVALID_PITCH = 12
    INVALID_SYMBOL = 13
    INVALID_DIRECTION = 21
    MISSING_CONFIGURATION = 52
    INVALID_DEVICE_FUNCTION = 98
    INVALID_DEVICE = 101
    INVALID_IMAGE = 200
    INVALID_CONTEXT = 201
    NO_IMAGE = 209
    UNSUPPORTED_LIMIT = 215
    INVALID_PTX = 218
    FILE_NOT_FOUND = 301
    INVALID_HANDLE = 400
    NOT_FOUND = 500
    NOT_READY = 600
    ILLEGAL_ADDRESS = 700
    OUT_OF_RESOURCES = 701
    ASSERT = 710
    ALREADY_REGISTERED = 712
    NOT_REGISTERED = 713
    MISALIGNED_ADDRESS = 716
    LAUNCH_FAILURE = 719
    COOPERATIVE_LAUNCH_TOO_LARGE = 720
    NOT_SUPPORTED = 801


class Refusal(Exception):
    """A call's answer, if it is not success."""

    def __init__(self, status: int) -> None:
        self.status = status


class Unsupported(Exception):
    """A GPU could do it. The argument, if any, says which form of the call this is."""


def require(condition: object, otherwise: Status = Status.INVALID_VALUE) -> None:
    if not condition:
        raise Refusal(otherwise)


STATIC_RUNTIME = (
    "has CUDA's static runtime, which needs a real GPU",
    "set CUDA_RUNTIME_LIBRARY to Shared (-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared),"
    " or give nvcc -cudart=shared",
)
