"""Symbols that no input defines: the driver's functions, and dynamic shared memory."""

import re

from ptxtool.ir.types import SHARED
from ptxtool.prepare.summary import FUNCTION, VARIABLE, Symbol

IN_DEVICE_RUNTIME = re.compile(r"(__)?cuda[A-Z]")  # as when a kernel launches another
DRIVER_PREFIX = "__ptxtool_driver_"  # reaches the driver even where a library has the same name
DRIVER_FUNCTIONS = {
    name: Symbol(name, FUNCTION, declaration=f"declare {declaration}", shape=shape)
    for name, declaration, shape in (
        ("vprintf", "i32 @_(ptr, ptr)", "int32(int64, int64)"),
        ("malloc", "ptr @_(i64)", "int64(int64)"),
        ("__cuda_syscall_aligned_malloc", "ptr @_(i64, i64)", "int64(int64, int64)"),
        ("free", "void @_(ptr)", "void(int64)"),
        ("cudaGraphLaunch", "i32 @_(ptr, ptr)", ""),
        ("cudaGraphSetConditional", "void @_(i64, i32)", ""),
        ("cudaGraphKernelNodeSetEnabled", "i32 @_(ptr, i1 zeroext)", ""),
        ("cudaGraphKernelNodeSetGridDim", "i32 @_(ptr, ptr byval([3 x i32]) align 4)", ""),
        ("cudaGraphKernelNodeSetParam", "i32 @_(ptr, i64, ptr, i64)", ""),
        ("cudaGraphKernelNodeUpdatesApply", "i32 @_(ptr, i64)", ""),
        (
            "__assertfail",
            "void @_(ptr, ptr, i32, ptr, i64)",
            "void(int64, int64, int32, int64, int64)",
        ),
    )
}


def dynamic_shared(name: str, alignment: int) -> Symbol:
    declaration = f"@_ = external addrspace({SHARED}) global [0 x i8], align {alignment}"
    return Symbol(name, VARIABLE, declaration=declaration, space=SHARED)
