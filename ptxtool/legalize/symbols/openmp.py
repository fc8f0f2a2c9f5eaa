"""OpenMP device code, which LLVM's optimiser rewrites together with the device runtime."""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand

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


def flags(module: IrModule) -> list[str]:
    """The module flags that turn the optimiser on. Of two versions, a merge takes the newer."""
    return [node for name, node in module.metadata.flags().items() if name.startswith("openmp")]


def implied_uses(module: IrModule, function: str) -> list[str]:
    return [n for n in _ADDED_CALLS if n in module.globals] if function == KERNEL_START else []


def repair(module: IrModule) -> None:
    """LLVM 22 renamed the function that starts a parallel region, and gave it one more parameter.
    Under the old name the optimiser would not see the regions, and would drop their workers."""
    old = module.function(_OLD_PARALLEL)
    if not old:
        return
    signature, strict = old.signature, Operand(Type("i32"), "%strict" * old.is_definition)
    old.signature = signature._replace(parameters=(*signature.parameters, strict))
    for function in module.functions():
        function.rewrite_calls(_not_strict, [_OLD_PARALLEL])
    module.rename({_OLD_PARALLEL: _PARALLEL}.get)


def _not_strict(call: Call, _: Writer) -> Call:
    return call._replace(arguments=(*call.arguments, Operand(Type("i32"), "0")))
