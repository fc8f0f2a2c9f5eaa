"""Runs an image on a GPU, through the CUDA driver. It needs neither LLVM nor a toolkit."""

import ctypes
import os
import sys
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ptxtool.errors import KernelError, ToolError, message
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.gpus import CudaDriver
from ptxtool.run.device import Geometry, Limits, Services
from ptxtool.run.image import LoadableImage

_EAGER, _NAP = 0.02, 0.0005  # seconds after a call without sleeping, and of each sleep
_STACK_SIZE = 64 << 10
_PRINTF_BUFFER_SIZE = 64 << 20  # it is a ring: the driver drops what does not fit


class Gpu:
    """The first visible GPU, in a context of its own, so that a fault spoils nobody else's."""

    def __init__(self, image: LoadableImage, limits: Limits) -> None:
        self._cuda = cuda = CudaDriver()
        self._image = image
        self.services: Services | None = None
        self._is_running = False
        self._device = cuda.devices[0]
        name = cuda("cuDeviceGetName", 256, self._device).partition(b"\0")[0].decode()
        self.description = f"GPU ({name}, sm_{cuda.architecture(self._device)})"
        self._context = cuda("cuCtxCreate", None, 0, self._device)
        cuda("cuCtxPopCurrent")
        try:
            self._set_limits(limits)
            self._module = self._call("cuModuleLoadData", image.data + b"\0")
        except BaseException:
            self.close()
            raise

    def _call(self, name: str, *args: object, **options: Any) -> Any:
        """Other images, and other libraries, have contexts on this thread too."""
        self._cuda("cuCtxPushCurrent", self._context)
        try:
            return self._cuda(name, *args, **options)
        finally:
            self._cuda.api.cuCtxPopCurrent()

    def _set_limits(self, limits: Limits) -> None:
        # The driver reserves a stack for every thread that the GPU can hold at once.
        processors = self._cuda.attribute(self._device, "MULTIPROCESSOR_COUNT")
        threads = processors * self._cuda.attribute(self._device, "MAX_THREADS_PER_MULTIPROCESSOR")
        free, _ = self._call("cuMemGetInfo")
        affordable = max(1024, (free // 4 // threads) & -1024)
        for name, size in (
            ("STACK_SIZE", limits.stack_size or min(_STACK_SIZE, affordable)),
            ("MALLOC_HEAP_SIZE", limits.heap_size),
            ("PRINTF_FIFO_SIZE", _PRINTF_BUFFER_SIZE),
        ):
            self._call("cuCtxSetLimit", getattr(self._cuda.api.CUlimit, f"CU_LIMIT_{name}"), size)

    def allocate(self, data: bytes, label: str) -> int:
        address = int(self._call("cuMemAlloc", len(data) or 1))
        self.write(address, data)
        return address

    def free(self, address: int) -> None:
        self._call("cuMemFree", address)

    def share(self, size: int) -> tuple[int, memoryview]:
        start = int(self._call("cuMemHostAlloc", size, self._cuda.api.CU_MEMHOSTALLOC_DEVICEMAP))
        ctypes.memset(start, 0, size)
        view = memoryview((ctypes.c_char * size).from_address(start)).cast("B")
        return int(self._call("cuMemHostGetDevicePointer", start, 0)), view

    @cached_property
    def _side_stream(self) -> Any:
        """Any other way to allocate would wait for the kernel, which waits for the memory."""
        return self._call("cuStreamCreate", self._cuda.api.CUstream_flags.CU_STREAM_NON_BLOCKING)

    def allocate_meanwhile(self, size: int) -> int:
        stream, full = self._side_stream, "CUDA_ERROR_OUT_OF_MEMORY"
        address = self._call("cuMemAllocAsync", size or 1, stream, absent=full)
        self._call("cuStreamSynchronize", stream)
        return int(address or 0)

    def free_meanwhile(self, address: int) -> None:
        if address:
            self._call("cuMemFreeAsync", address, self._side_stream, error=KernelError)

    def read(self, address: int, size: int) -> bytes:
        data = bytearray(size)
        if size:
            self._call("cuMemcpyDtoH", data, address, size)
        return bytes(data)

    def write(self, address: int, data: bytes) -> None:
        if data:
            self._call("cuMemcpyHtoD", address, data, len(data))

    def variable(self, name: str) -> tuple[int, int] | None:
        found = self._find("cuModuleGetGlobal", name)
        return (int(found[0]), int(found[1])) if found else None

    def _find(self, query: str, name: str) -> Any:
        return self._call(query, self._module, name.encode(), absent="CUDA_ERROR_NOT_FOUND")

    def parameters(self, kernel: str) -> Sequence[Declaration] | None:
        function = self._find("cuModuleGetFunction", kernel)
        if function is None:
            return None
        if self._image.ptx and kernel in self._image.ptx.functions:
            return self._image.ptx.functions[kernel].parameters
        # A cubin keeps the sizes of the parameters, but not their types.
        found: list[Declaration] = []
        past_the_last = "CUDA_ERROR_INVALID_VALUE"
        while info := self._call("cuFuncGetParamInfo", function, len(found), absent=past_the_last):
            found.append(Declaration("", "param", "", 8 * info[1], (), 1))
        return found

    def launch(
        self, kernel: str, geometry: Geometry, arguments: Sequence[bytes], cooperative: bool = False
    ) -> None:
        function = self._find("cuModuleGetFunction", kernel)
        if geometry.shared:  # more than 48 KiB has to be asked for
            attributes = self._cuda.api.CUfunction_attribute
            wanted = attributes.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            self._call("cuFuncSetAttribute", function, wanted, geometry.shared)
        values = [ctypes.create_string_buffer(argument) for argument in arguments]
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        table = ctypes.addressof(pointers) if values else 0
        shape = (*geometry.grid, *geometry.block, geometry.shared)
        stream = self._cuda.api.CUstream(0)
        sys.stdout.flush()
        try:
            if cooperative:
                self._call("cuLaunchCooperativeKernel", function, *shape, stream, table)
            else:
                self._call("cuLaunchKernel", function, *shape, stream, table, 0)
            if self.services:
                self._serve_until_done(self.services, stream)
            self._call("cuCtxSynchronize", error=KernelError)
        except KernelError as error:
            advice = f"in kernel '{kernel}'; '--device cpu' can show the source line"
            raise type(error)(message(str(error), advice)) from None
        finally:
            ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)  # the driver's printf

    def _serve_until_done(self, services: Services, stream: Any) -> None:
        self._is_running, last_call = True, time.monotonic()
        while self._is_running:
            if services.serve():
                last_call = time.monotonic()
                continue
            self._is_running = self._is_busy(stream)
            if time.monotonic() - last_call > _EAGER:
                time.sleep(_NAP)
        while services.serve():  # a last call may have needed no answer
            pass

    def _is_busy(self, stream: Any) -> bool:
        """A fault ends the wait too, and the next call reports it."""
        try:
            return self._call("cuStreamQuery", stream, absent="CUDA_ERROR_NOT_READY") is None
        except ToolError:
            return False

    def close(self) -> None:
        """A kernel that nobody serves any more would hold this up, so it ends with the process."""
        if self._context is not None and not self._is_running:
            self._cuda.api.cuCtxDestroy(self._context)
            self._context = None
