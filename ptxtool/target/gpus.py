"""This machine's GPUs, through the CUDA driver."""

import ctypes
import os
from contextlib import suppress
from typing import Any

from ptxtool.support.errors import Aborted, InputError, NoGpu, ToolError, message

_LIBRARY = "nvcuda.dll" if os.name == "nt" else "libcuda.so.1"
_STUB_LIBRARY, _OLDEST_CUDA = 34, 120
_ADVICE = {
    "CUDA_ERROR_NO_BINARY_FOR_GPU": "link it with this GPU among the architectures (--arch native)",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": "update the driver, or link for this GPU (--arch native)",
    "CUDA_ERROR_OUT_OF_MEMORY": "try a smaller --stack-size or --heap-size",
    "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES": "launch fewer threads in each block",
}


class CudaDriver:
    """Calls into cuda-bindings that return the result alone, and name a failure."""

    def __init__(self) -> None:
        version = ctypes.c_int()
        with suppress(AttributeError):
            status = require_driver().cuDriverGetVersion(ctypes.byref(version))
            if status == _STUB_LIBRARY:
                raise _no_gpu(f"{_LIBRARY} is a toolkit's stub, and not NVIDIA's driver")
        self.version = version.value // 1000 * 10 + version.value % 1000 // 10  # 129 is CUDA 12.9
        if self.version < _OLDEST_CUDA:
            raise _no_gpu(f"the driver is for CUDA {self.version / 10}; r525 (12.0) is the oldest")
        from cuda.bindings import driver

        self.api: Any = driver
        try:
            status = driver.cuInit(0)[0]
        except RuntimeError as error:  # which is how the bindings say that a function is missing
            raise _no_gpu(f"{_LIBRARY} is no working driver: {error}") from None
        if status:
            raise _no_gpu(f"cuInit gave {status.name}")
        self.devices = [self("cuDeviceGet", i) for i in range(self("cuDeviceGetCount"))]
        if not self.devices:
            raise _no_gpu("the driver lists no device")

    def __call__(
        self, name: str, *args: object, absent: str = "", error: type[ToolError] = InputError
    ) -> Any:
        """`absent` lists the statuses that mean "there is none", and give None."""
        status, *results = getattr(self.api, name)(*args)
        if status.name in absent.split():
            return None
        if status:
            cause = (self.api.cuGetErrorString(status)[1] or b"").decode()
            kind = Aborted if status.name == "CUDA_ERROR_ASSERT" else error
            raise kind(
                message(f"{name} failed: {status.name}", cause, _ADVICE.get(status.name, ""))
            )
        return results[0] if len(results) == 1 else results

    def attribute(self, device: object, name: str) -> int:
        attribute = getattr(self.api.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
        return int(self("cuDeviceGetAttribute", attribute, device))

    def name(self, device: object) -> str:
        return str(self("cuDeviceGetName", 256, device).partition(b"\0")[0].decode())

    def architecture(self, device: object) -> int:
        major = self.attribute(device, "COMPUTE_CAPABILITY_MAJOR")
        return 10 * major + self.attribute(device, "COMPUTE_CAPABILITY_MINOR")


def require_driver() -> ctypes.CDLL:
    """Much quicker than finding out from the bindings."""
    try:
        return ctypes.CDLL(_LIBRARY)
    except OSError:
        raise _no_gpu(f"NVIDIA's driver ({_LIBRARY}) is not installed") from None


def _no_gpu(reason: str) -> NoGpu:
    return NoGpu(message(f"no GPU: {reason}", "'--device cpu' runs on the emulator"))


def installed_architectures() -> list[int]:
    """Such as [90]; empty where there is no driver or no GPU."""
    try:
        cuda = CudaDriver()
    except NoGpu:
        return []
    return sorted({cuda.architecture(device) for device in cuda.devices})
