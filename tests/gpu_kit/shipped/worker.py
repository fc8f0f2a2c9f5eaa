"""Runs one group of cases, and writes a line for each as it ends."""

import json
from typing import NamedTuple

from gpu_kit.shipped.cases import HostProgram
from gpu_kit.shipped.timing import Timing

from ptxtool.device.image import LoadableImage
from ptxtool.run.gpu.loading import for_the_driver
from ptxtool.support.errors import InputError, ToolError
from ptxtool.target import drivers
from ptxtool.target.gpus import CudaDriver


class Result(NamedTuple):
    area: str
    test: str
    form: str  # what the device ran: "cubin", "PTX", or nothing if the image is too new for it
    differences: list
    seconds: list = ()


def work(store, group, device, path):
    with open(path, "w", buffering=1, encoding="utf-8") as results:
        for entry in store.entries(group):
            print(json.dumps(_result(store, entry, device)), file=results)


def _result(store, entry, device):
    area, test, case = entry
    image = store.image(case.image)
    form = _form(LoadableImage(image)) if device == "gpu" else "PTX"
    if not form or (device == "cpu" and isinstance(case, HostProgram)):
        return Result(area, test, "", [])
    try:
        if isinstance(case, Timing):
            seconds = case.seconds([image, store.image(case.nvccs)], device)
            return Result(area, case.kernel, form, [], seconds)
        return Result(area, test, form, list(case.differences(image, device)))
    except ToolError as error:
        return Result(area, test, form, [str(error)])


def _form(image):
    cuda = CudaDriver()
    gpu = cuda.architecture(cuda.devices[0])
    try:
        code = for_the_driver(image, gpu, drivers.of_cuda(cuda.version))
    except InputError:
        return ""
    if image.cubin_for(gpu) and code == image.data:
        return "cubin"
    return "PTX" if image.ptx_for(gpu) and image.architecture <= gpu else ""
