"""What the kit prints. It names the GPU and the driver, and nothing else of the machine."""

import platform
import statistics
from collections import Counter

from ptxtool import __version__
from ptxtool.target.gpus import CudaDriver

_COLUMNS = ("agree", "differ", "too new")


def heading(device):
    where = "the emulator, and not on a GPU"
    if device == "gpu":
        cuda = CudaDriver()
        first = cuda.devices[0]
        name = cuda.name(first)
        where = (
            f"{name} (sm_{cuda.architecture(first)}), with a driver for CUDA {cuda.version / 10}"
        )
    return f"PyPTX {__version__} GPU kit on {where}; {platform.machine()}"


def differences(results):
    for result in results:
        yield from (f"{result.test}\n  {text.strip()}\n" for text in result.differences)


def summary(results):
    checks = [each for each in results if not each.seconds]
    counts = Counter((each.area, _verdict(each)) for each in checks)
    yield f"{'':16}" + "".join(f"{column:>9}" for column in _COLUMNS)
    for area in sorted({each.area for each in checks}):
        yield f"{area:16}" + "".join(f"{counts[area, column]:9}" for column in _COLUMNS)
    forms = Counter(each.form for each in checks)
    yield f"{forms['cubin']} ran as cubins and {forms['PTX']} as PTX"
    for each in sorted(results, key=lambda each: each.test):
        if each.seconds:
            ours, nvccs = each.seconds
            yield f"{each.test:16}{ours / nvccs:9.2f} of nvcc's time ({1e3 * ours:.2f} ms, {each.form})"
    if ratios := [each.seconds[0] / each.seconds[1] for each in results if each.seconds]:
        yield f"{'geometric mean':16}{statistics.geometric_mean(ratios):9.2f}"
    wrong = sum(bool(each.differences) for each in results)
    yield f"FAILED: {wrong} of {len(results)}, listed above" if wrong else "passed"


def _verdict(result):
    return "differ" if result.differences else "agree" if result.form else "too new"
