"""Choose what a driver gets of an image, or say why it is too old for it."""

from ptxtool.device.image import LoadableImage
from ptxtool.support.errors import InputError, message
from ptxtool.target import drivers
from ptxtool.target.arch import Arch


def for_the_driver(image: LoadableImage, gpu: int, driver: drivers.Release) -> bytes:
    """The whole image, or its PTX where the driver would stop at a cubin that is too new."""
    cubin, ptx = image.cubin_for(gpu), image.ptx_for(gpu)
    needs = []
    if cubin:
        needs.append(drivers.for_cubin(cubin.toolkit, cubin.arch))
    if ptx:
        needs.append(drivers.for_ptx(drivers.ptx_version(ptx.decode(errors="replace"))))
    if not needs or needs[0].cuda <= driver.cuda:
        return image.data
    if needs[-1].cuda <= driver.cuda:
        return ptx
    raise InputError(
        message(
            f"{image.name} needs a newer driver on {Arch(gpu)}: {min(needs)}, and this is {driver}",
            f"update the driver, or link with --cuda-version 12 --arch {gpu}",
            "in CMake that is PyPTX_CUDA_VERSION=12; it needs pip install 'ptxtool[cuda12]'",
        )
    )
