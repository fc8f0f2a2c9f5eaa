"""OpenMP device code, which LLVM's optimiser rewrites together with the device runtime."""

import re

from ptxtool.ir.calls import CALL_LINE, Argument, Call
from ptxtool.ir.module import Module

_FLAG = re.compile(r'!\{i32 7, !"openmp(?:-device)?", i32 \d+\}')
_OLD_PARALLEL, _PARALLEL = "__kmpc_parallel_51", "__kmpc_parallel_60"
KERNEL_START = "__kmpc_target_init"
# The optimiser adds calls to these when it specialises a kernel, long after names are resolved.
_ADDED_CALLS = (
    "__kmpc_barrier_simple_generic",
    "__kmpc_barrier_simple_spmd",
    "__kmpc_get_hardware_num_threads_in_block",
    "__kmpc_get_hardware_thread_id_in_block",
    "__kmpc_get_warp_size",
    "__kmpc_kernel_end_parallel",
    "__kmpc_kernel_parallel",
)


def flags(module: Module) -> list[str]:
    """The module flags that turn the optimiser on. Of two versions, a merge takes the newer."""
    return list(dict.fromkeys(_FLAG.findall(module.metadata)))


def implied_uses(module: Module, function: str) -> list[str]:
    return [n for n in _ADDED_CALLS if n in module.globals] if function == KERNEL_START else []


def repair(module: Module) -> None:
    """LLVM 22 renamed the function that starts a parallel region, and gave it one more parameter.
    Under the old name the optimiser would not see the regions, and would drop their workers."""
    old = module.globals.pop(_OLD_PARALLEL, None)
    if not old:
        return
    first, newline, body = old.text.partition("\n")
    module.add(_renewed(first, "%strict" * old.is_definition).as_header() + newline + body)

    def renewed_call(line: re.Match[str]) -> str:
        return _renewed(line[0], "0").as_call() if f" @{_OLD_PARALLEL}(" in line[0] else line[0]

    for function in module.functions(f"@{_OLD_PARALLEL}("):
        function.text = CALL_LINE.sub(renewed_call, function.text)


def _renewed(line: str, value: str) -> Call:
    call = Call.parse(line)
    assert call
    arguments = (*call.arguments, Argument("i32", value))
    return call._replace(callee=f"@{_PARALLEL}", arguments=arguments)
