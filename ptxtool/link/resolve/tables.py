"""IR that the linker writes itself: constructor tables, as their reader expects them."""

from collections.abc import Sequence

from ptxtool.inputs.code import DeviceCode
from ptxtool.ir.module import HEADER

BOUNDS = {f"__{table}_array_{end}" for table in ("init", "fini") for end in ("start", "end")}
KEEP_TABLE = "__ptxtool_exported"
_CONSTRUCTOR_KERNELS = ("nvptx$device$init", "nvptx$device$fini")

# Each step takes the next entry from the front, or for destructors from the back.
_KERNEL = """\
define ptx_kernel void @"{kernel}"() {{
entry:
  %start = load ptr, ptr addrspace(1) @__{table}_array_start
  %end = load ptr, ptr addrspace(1) @__{table}_array_end
  br label %step
step:
  %at = phi ptr [ %{first}, %entry ], [ %next, %step ]
  %next = getelementptr ptr, ptr %at, i64 {stride}
  %function = load ptr, ptr %{slot}
  call void %function()
  %done = icmp eq ptr %next, %{last}
  br i1 %done, label %exit, label %step
exit:
  ret void
}}"""
_WALKS = {
    "init": {"first": "start", "last": "end", "stride": 1, "slot": "at"},
    "fini": {"first": "end", "last": "start", "stride": -1, "slot": "next"},
}


def for_loader(constructors: Sequence[str], destructors: Sequence[str]) -> list[str]:
    """LLVM's loaders gather the `__init_array_object_*` variables in the order of their last
    number, point `__init_array_start` and `_end` at the list, and launch `nvptx$device$init`."""
    lines, kept = [], []
    tables = zip(_WALKS, _CONSTRUCTOR_KERNELS, (constructors, destructors), strict=True)
    for table, kernel, names in tables:
        if not names:
            continue
        # The bounds start out right, so a loader may also just launch the kernel.
        variables = {
            "start": f"@{table}_array",
            "end": f"getelementptr (ptr, ptr @{table}_array, i64 {len(names)})",
            **{f"object_ptxtool_{place}": f"@{name}" for place, name in enumerate(names)},
        }
        for suffix, value in variables.items():
            name = f"@__{table}_array_{suffix}"
            lines.append(f"{name} = addrspace(1) externally_initialized global ptr {value}")
            kept.append(f"ptr addrspacecast (ptr addrspace(1) {name} to ptr)")
        lines.append(f"@{table}_array = internal constant {_address_array([*names, ''])}")
        lines.append(_KERNEL.format(kernel=kernel, table=table, **_WALKS[table]))
    if kept:
        lines.append(f"@llvm.used = appending global [{len(kept)} x ptr] [{', '.join(kept)}]")
    return lines


def for_start_up_code(
    constructors: Sequence[str], destructors: Sequence[str], *, as_arrays: bool
) -> list[str]:
    """GPU libc's and ours declare the bounds as pointers; code written for ELF, as arrays."""
    start, end = ("alias ptr,", "alias ptr,") if as_arrays else ("constant", "constant ptr")
    lines = []
    for table, names in (("init", constructors), ("fini", destructors)):
        array = f"@{table}_array"
        after_last = f"getelementptr (ptr, ptr {array}, i64 {len(names)})"
        lines += [
            f"{array} = internal constant {_address_array([*names, ''])}",
            f"@__{table}_array_start = hidden {start} ptr {array}",
            f"@__{table}_array_end = hidden {end} {after_last}",
        ]
    return lines


def kernels(constructors: Sequence[str], destructors: Sequence[str]) -> list[str]:
    """For a program whose start-up code leaves them to the loader."""
    lines = []
    for kernel, names in zip(_CONSTRUCTOR_KERNELS, (constructors, destructors[::-1]), strict=True):
        if names:
            calls = "".join(f"  call void @{name}()\n" for name in names)
            lines.append(f'define ptx_kernel void @"{kernel}"() {{\n{calls}  ret void\n}}')
    return lines


def keep_table(functions: Sequence[str]) -> list[str]:
    """ptxas and nvlink drop a function that no kernel calls, unless its address is taken."""
    return [f"@{KEEP_TABLE} = hidden global {_address_array(functions)}"] if functions else []


def _address_array(names: Sequence[str]) -> str:
    entries = ", ".join(f"ptr @{name}" if name else "ptr null" for name in names)
    return f"[{len(names)} x ptr] [{entries}]"


def as_code(lines: Sequence[str], declared: Sequence[str]) -> DeviceCode:
    text = "\n".join([HEADER, *lines, *(f"declare void @{name}()" for name in declared)])
    return DeviceCode("the linker's tables", "ll", text.encode())
