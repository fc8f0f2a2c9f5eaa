"""Choose between a GPU and the emulator."""

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Device, Limits
from ptxtool.formats.cubin.stack import MAX_STACK_SIZE
from ptxtool.support.errors import NoGpu, UsageError, message, suggestion
from ptxtool.target.gpus import require_driver

DEVICES = ("auto", "gpu", "cpu")


def open_device(
    choice: str, image: LoadableImage, limits: Limits, *, is_all: bool = False
) -> Device:
    """`is_all` says that the process does nothing else, and ends with a fault."""
    if choice not in DEVICES:
        raise UsageError(message(f"unknown device '{choice}'", suggestion(choice, DEVICES)))
    if not 0 < (limits.stack_size or 1) <= MAX_STACK_SIZE:
        raise UsageError(f"a thread's stack is at most {MAX_STACK_SIZE >> 10} KiB")
    if choice != "cpu":
        try:
            return _gpu(image, limits, is_all)
        except NoGpu:
            if choice == "gpu":
                raise
    from ptxtool.emulator import Emulator

    return Emulator(image, limits)


def _gpu(image: LoadableImage, limits: Limits, is_all: bool) -> Device:
    require_driver()
    if is_all:
        from ptxtool.run.gpu.context import Gpu

        return Gpu(image, limits, waits=True)
    from ptxtool.run.gpu.apart import gpu_apart

    return gpu_apart(image, limits)
