"""Symbols that no input defines: the driver's functions, and the tables of constructors."""

from collections.abc import Sequence

from ptxtool.inputs.objects import Code
from ptxtool.ir.module import HEADER, SHARED
from ptxtool.link.summary import FUNCTION, VARIABLE, Symbol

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
TABLE_BOUNDS = tuple(f"__{t}_array_{end}" for t in ("init", "fini") for end in ("start", "end"))
CONSTRUCTOR_KERNELS = ("nvptx$device$init", "nvptx$device$fini")
KEEP_TABLE = "__ptxtool_exported"


def dynamic_shared(name: str, alignment: int) -> Symbol:
    declaration = f"@_ = external addrspace({SHARED}) global [0 x i8], align {alignment}"
    return Symbol(name, VARIABLE, declaration=declaration, space=SHARED)


def tables(constructors: Sequence[str], destructors: Sequence[str]) -> list[str]:
    """For start-up code that walks them, as GPU libc's and ours do."""
    lines = []
    for table, names in (("init", constructors), ("fini", destructors)):
        array = f"@{table}_array"
        lines += [
            f"{array} = internal constant {address_array([*names, ''])}",
            f"@__{table}_array_start = hidden constant ptr {array}",
            f"@__{table}_array_end = hidden constant ptr"
            f" getelementptr (ptr, ptr {array}, i64 {len(names)})",
        ]
    return lines


def kernels(constructors: Sequence[str], destructors: Sequence[str]) -> list[str]:
    """For a loader that launches them."""
    lines = []
    for kernel, names in zip(CONSTRUCTOR_KERNELS, (constructors, destructors[::-1]), strict=True):
        if names:
            calls = "".join(f"  call void @{name}()\n" for name in names)
            lines.append(f'define ptx_kernel void @"{kernel}"() {{\n{calls}  ret void\n}}')
    return lines


def keep_table(functions: Sequence[str]) -> list[str]:
    """ptxas and nvlink drop a function that no kernel calls, unless its address is taken."""
    return [f"@{KEEP_TABLE} = hidden global {address_array(functions)}"] if functions else []


def address_array(names: Sequence[str]) -> str:
    entries = ", ".join(f"ptr @{name}" if name else "ptr null" for name in names)
    return f"[{len(names)} x ptr] [{entries}]"


def as_code(lines: Sequence[str], declared: Sequence[str]) -> Code:
    text = "\n".join([HEADER, *lines, *(f"declare void @{name}()" for name in declared)])
    return Code("the linker's tables", "ll", text.encode())
