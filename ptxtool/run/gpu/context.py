"""One image in the primary context of the first visible GPU. A process has one at a time.

Every call here is in the drivers from r525 on.
"""

import ctypes
import sys
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Geometry, Limits, Services
from ptxtool.formats.cubin.functions import Parameter
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.run.gpu import loading, room
from ptxtool.support.errors import KernelError, ToolError, UsageError, message
from ptxtool.target import drivers
from ptxtool.target.gpus import CudaDriver

_EAGER, _NAP = 0.02, 0.0005  # seconds after a call without sleeping, and of each sleep

_TIMES_EVENTS = 128  # the bindings ask for the form of the call that CUDA 12.8 brought


class Gpu:
    def __init__(self, image: LoadableImage, limits: Limits, *, waits: bool = False) -> None:
        """`waits` is for a process that does nothing else, and so can wait for its turn."""
        self._cuda = cuda = CudaDriver()
        self._image = image
        self.services: Services | None = None
        self._is_open = self._is_running = False
        self._device = device = cuda.devices[0]
        self._architecture = cuda.architecture(device)
        self.description = f"GPU ({cuda.name(device)}, sm_{self._architecture})"
        code = loading.for_the_driver(image, self._architecture, drivers.of_cuda(cuda.version))

        memory = cuda("cuDeviceTotalMem", device)
        threads = cuda.attribute(device, "MULTIPROCESSOR_COUNT")
        threads *= cuda.attribute(device, "MAX_THREADS_PER_MULTIPROCESSOR")
        reserved = room.reservations(image, limits, threads, memory)
        if waits:
            size, place = room.total(reserved, threads), cuda.attribute(device, "PCI_BUS_ID")
            room.take_turn(str(place), size, memory, lambda: self._opens_with_room(size))
        try:
            self._open()
            free, _ = cuda("cuMemGetInfo")
            if room.total(reserved, threads) > free:  # others have the GPU too
                reserved = room.reservations(image, limits, threads, free)
            for limit, size in reserved.items():
                cuda("cuCtxSetLimit", getattr(cuda.api.CUlimit, f"CU_LIMIT_{limit}"), size)
            self._module = cuda("cuModuleLoadData", code + b"\0")
        except BaseException:
            self.close()
            raise

    def _open(self, absent: str = "") -> bool:
        if not self._is_open:
            context = self._cuda("cuDevicePrimaryCtxRetain", self._device, absent=absent)
            if context is not None:
                self._is_open = True
                self._cuda("cuCtxSetCurrent", context)
        return self._is_open

    def _opens_with_room(self, size: int) -> bool:
        if self._open("CUDA_ERROR_OUT_OF_MEMORY") and self._cuda("cuMemGetInfo")[0] < size:
            self.close()
        return self._is_open

    def allocate(self, data: bytes, label: str) -> int:
        address = int(self._cuda("cuMemAlloc", len(data) or 1))
        self.write(address, data)
        return address

    def free(self, address: int) -> None:
        self._cuda("cuMemFree", address)

    def share(self, size: int) -> tuple[int, memoryview]:
        start = int(self._cuda("cuMemHostAlloc", size, self._cuda.api.CU_MEMHOSTALLOC_DEVICEMAP))
        ctypes.memset(start, 0, size)
        view = memoryview((ctypes.c_char * size).from_address(start)).cast("B")
        return int(self._cuda("cuMemHostGetDevicePointer", start, 0)), view

    @cached_property
    def _side_stream(self) -> Any:
        """Any other way to allocate would wait for the kernel, which waits for the memory."""
        return self._cuda("cuStreamCreate", self._cuda.api.CUstream_flags.CU_STREAM_NON_BLOCKING)

    def allocate_meanwhile(self, size: int) -> int:
        stream, full = self._side_stream, "CUDA_ERROR_OUT_OF_MEMORY"
        address = self._cuda("cuMemAllocAsync", size or 1, stream, absent=full)
        self._cuda("cuStreamSynchronize", stream)
        return int(address or 0)

    def free_meanwhile(self, address: int) -> None:
        if address:
            self._cuda("cuMemFreeAsync", address, self._side_stream, error=KernelError)

    def read(self, address: int, size: int) -> bytes:
        data = bytearray(size)
        if size:
            self._cuda("cuMemcpyDtoH", data, address, size)
        return bytes(data)

    def write(self, address: int, data: bytes) -> None:
        if data:
            self._cuda("cuMemcpyHtoD", address, data, len(data))

    def variable(self, name: str) -> tuple[int, int] | None:
        found = self._find("cuModuleGetGlobal", name, "CUDA_ERROR_INVALID_VALUE")  # for a kernel
        return (int(found[0]), int(found[1])) if found else None

    def _find(self, query: str, name: str, also_absent: str = "") -> Any:
        absent = f"CUDA_ERROR_NOT_FOUND {also_absent}"
        return self._cuda(query, self._module, name.encode(), absent=absent)

    def parameters(self, kernel: str) -> Sequence[Declaration] | None:
        function = self._find("cuModuleGetFunction", kernel)
        if function is None:
            return None
        if self._image.ptx and kernel in self._image.ptx.functions:
            return self._image.ptx.functions[kernel].parameters
        # A cubin has the sizes of the parameters, and may mark pointers, but has no types.
        listed = self._in_the_cubin.get(kernel, ())
        return [Declaration("", "param", "", 8 * n, (), 1, pointer=marked) for n, marked in listed]

    @cached_property
    def _in_the_cubin(self) -> dict[str, Sequence[Parameter]]:
        cubin = self._image.cubin_for(self._architecture)
        return {each.name: each.parameters for each in cubin.kernels} if cubin else {}

    def launch(
        self, kernel: str, geometry: Geometry, arguments: Sequence[bytes], cooperative: bool = False
    ) -> float:
        function = self._find("cuModuleGetFunction", kernel)
        if geometry.shared:  # more than 48 KiB has to be asked for
            attributes = self._cuda.api.CUfunction_attribute
            wanted = attributes.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            self._cuda("cuFuncSetAttribute", function, wanted, geometry.shared, error=UsageError)
        values = [ctypes.create_string_buffer(argument) for argument in arguments]
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        table = ctypes.addressof(pointers) if values else 0
        shape = (*geometry.grid, *geometry.block, geometry.shared)
        stream = self._cuda.api.CUstream(0)
        sys.stdout.flush()
        started = time.perf_counter()
        try:
            self._cuda("cuEventRecord", self._events[0], stream)
            if cooperative:
                self._cuda(
                    "cuLaunchCooperativeKernel", function, *shape, stream, table, error=UsageError
                )
            else:
                self._cuda("cuLaunchKernel", function, *shape, stream, table, 0, error=UsageError)
            self._cuda("cuEventRecord", self._events[1], stream, error=KernelError)
            if self.services:
                self._serve_until_done(self.services, stream)
            self._cuda("cuCtxSynchronize", error=KernelError)
        except KernelError as error:
            advice = f"in kernel '{kernel}'; '--device cpu' can show the source line"
            raise type(error)(message(str(error), advice)) from None
        finally:
            ctypes.CDLL(None).fflush(None)  # the driver's printf
        if self._cuda.version < _TIMES_EVENTS:
            return time.perf_counter() - started
        return float(self._cuda("cuEventElapsedTime", *self._events)) / 1000

    @cached_property
    def _events(self) -> list[Any]:
        return [self._cuda("cuEventCreate", 0) for _ in range(2)]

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
            return self._cuda("cuStreamQuery", stream, absent="CUDA_ERROR_NOT_READY") is None
        except ToolError:
            return False

    def close(self) -> None:
        """A kernel that nobody serves any more would hold this up, so it ends with the process."""
        if self._is_open and not self._is_running:
            self._cuda.api.cuDevicePrimaryCtxReset(self._device)
            self._cuda.api.cuDevicePrimaryCtxRelease(self._device)
            self._is_open = False
