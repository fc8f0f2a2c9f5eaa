"""Constructors and destructors as LLVM's loaders expect them: OpenMP's and GPU libc's.

Such a loader gathers the `__init_array_object_*` variables in the order of their last number,
points `__init_array_start` and `_end` at the list, and launches `nvptx$device$init`.
"""

from collections.abc import Sequence

from ptxtool.link.provided import CONSTRUCTOR_KERNELS, address_array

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
    lines, kept = [], []
    tables = zip(_WALKS, CONSTRUCTOR_KERNELS, (constructors, destructors), strict=True)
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
        lines.append(f"@{table}_array = internal constant {address_array([*names, ''])}")
        lines.append(_KERNEL.format(kernel=kernel, table=table, **_WALKS[table]))
    if kept:
        lines.append(f"@llvm.used = appending global [{len(kept)} x ptr] [{', '.join(kept)}]")
    return lines
