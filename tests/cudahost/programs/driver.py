"""The driver's API, through NVIDIA's bindings."""

import sys

import numpy as np
from cuda.bindings import driver as cuda

Result = cuda.CUresult


def ok(result):
    assert result[0] == Result.CUDA_SUCCESS, result[0]
    return result[1] if len(result) == 2 else result[1:]


assert cuda.cuDeviceGetCount()[0] == Result.CUDA_ERROR_NOT_INITIALIZED
ok(cuda.cuInit(0))
assert cuda.cuMemAlloc(4)[0] == Result.CUDA_ERROR_INVALID_CONTEXT
context = ok(cuda.cuCtxCreate(None, 0, ok(cuda.cuDeviceGet(0))))
assert cuda.cuModuleLoadData(b"neither\0")[0] != Result.CUDA_SUCCESS

values = np.arange(12, dtype=np.int32).reshape(3, 4)
buffer, stream = ok(cuda.cuMemAlloc(values.nbytes)), ok(cuda.cuStreamCreate(0))
ok(cuda.cuMemcpyHtoDAsync(buffer, values, values.nbytes, stream))
pointer = np.uint64([int(buffer)])
arguments = np.uint64([pointer.ctypes.data])
modules = [ok(cuda.cuModuleLoad(path.encode())) for path in sys.argv[1:]]
for factor, module in enumerate(modules, 2):  # each has constants of its own
    address, size = ok(cuda.cuModuleGetGlobal(module, b"factor"))
    ok(cuda.cuMemsetD32(address, factor, size // 4))
for module in modules:
    assert cuda.cuModuleGetFunction(module, b"absent")[0] == Result.CUDA_ERROR_NOT_FOUND
    assert cuda.cuModuleGetGlobal(module, b"absent")[0] == Result.CUDA_ERROR_NOT_FOUND
    assert cuda.cuModuleGetGlobal(module, b"scale")[0] == Result.CUDA_ERROR_INVALID_VALUE
    kernel = ok(cuda.cuModuleGetFunction(module, b"scale"))
    ok(cuda.cuLaunchKernel(kernel, 3, 1, 1, 4, 1, 1, 0, stream, arguments.ctypes.data, 0))
ok(cuda.cuCtxPopCurrent())
ok(cuda.cuStreamSynchronize(stream))  # which knows its context
ok(cuda.cuCtxPushCurrent(context))

column, copy = np.zeros(3, np.int32), cuda.CUDA_MEMCPY2D()
copy.srcMemoryType, copy.srcDevice = cuda.CUmemorytype.CU_MEMORYTYPE_DEVICE, buffer
copy.dstMemoryType, copy.dstHost = cuda.CUmemorytype.CU_MEMORYTYPE_HOST, column.ctypes.data
copy.srcXInBytes, copy.srcPitch, copy.dstPitch, copy.WidthInBytes, copy.Height = 4, 16, 4, 4, 3
ok(cuda.cuMemcpy2DUnaligned(copy))
ok(cuda.cuModuleUnload(modules[0]))
ok(cuda.cuCtxDestroy(context))
print(*column)
