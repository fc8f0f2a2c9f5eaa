"""Symbols that no input defines: the driver's functions, and dynamic shared memory."""

from ptxtool.ir.module import SHARED
from ptxtool.link.read.summary import FUNCTION, VARIABLE, Symbol

DRIVER_PREFIX = "__ptxtool_driver_"  # reaches the driver even where a library has the same name
DRIVER_FUNCTIONS = {
    name: Symbol(name, FUNCTION, declaration=f"declare {declaration}", shape=shape)
    for name, declaration, shape in (
        ("vprintf", "i32 @_(ptr, ptr)", "int32(int64, int64)"),
        ("malloc", "ptr @_(i64)", "int64(int64)"),
        ("free", "void @_(ptr)", "void(int64)"),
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
