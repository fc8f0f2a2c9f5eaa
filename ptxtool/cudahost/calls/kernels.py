"""What a kernel uses, and how many of its blocks fit at once. The figures are its cubin's."""

from ptxtool.cudahost.calls.modules import kernel_of
from ptxtool.cudahost.calls.table import call
from ptxtool.cudahost.modules import Kernel
from ptxtool.cudahost.process import Caller
from ptxtool.cudahost.status import Unsupported, require
from ptxtool.device import occupancy
from ptxtool.device.occupancy import MAX_THREADS, block_limits
from ptxtool.emulator.translate.linkage import parameter_offsets
from ptxtool.formats.cubin import UNBOUNDED

# The fields of cudaFuncAttributes, in the order of the driver's attributes.
_FIELDS = """maxThreadsPerBlock sharedSizeBytes constSizeBytes localSizeBytes numRegs ptxVersion
    binaryVersion cacheModeCA maxDynamicSharedSizeBytes preferredShmemCarveout"""
_DYNAMIC_SHARED, _CARVEOUT = 8, 9


def most_threads(caller: Caller, kernel: Kernel) -> int:
    return occupancy.most_threads(kernel.figures, caller.process.architecture)


def _values(caller: Caller, handle: int) -> list[int]:
    kernel = kernel_of(caller, handle)
    figures = kernel.figures
    stack = 0 if figures.stack == UNBOUNDED else int(figures.stack or 0)
    used = [figures.shared or 0, figures.constant or 0, stack, figures.registers or 0]
    versions = [kernel.module.code.architecture, caller.process.architecture]
    return [
        most_threads(caller, kernel),
        *used,
        *versions,
        0,
        kernel.most_dynamic_shared,
        kernel.carveout,
    ]


@call("cudaFuncGetAttributes", "Bp")
def _attributes(caller: Caller, kernel: int) -> bytes:
    fields = dict(zip(_FIELDS.split(), _values(caller, kernel), strict=True))
    return caller.process.session.headers.pack("cudaFuncAttributes", fields)


@call("cuFuncGetAttribute cuKernelGetAttribute", "Iup")
def _attribute(caller: Caller, attribute: int, kernel: int) -> int:
    values = _values(caller, kernel)
    return values[attribute] if attribute < len(values) else 0  # the rest are about clusters


@call("cudaFuncSetAttribute cuFuncSetAttribute", "pii")
def _set(caller: Caller, handle: int, attribute: int, value: int) -> None:
    kernel = kernel_of(caller, handle)
    if attribute == _DYNAMIC_SHARED:
        room = occupancy.shared_on_request(caller.process.architecture)
        require(0 <= value <= room - (kernel.figures.shared or 0))
        kernel.asked_for_shared = value
    elif attribute == _CARVEOUT:
        require(-1 <= value <= 100)
        kernel.carveout = value
    else:
        require(attribute > _CARVEOUT)
        raise Unsupported(f"for attribute {attribute}")


@call("cuKernelSetAttribute", "iip")
def _set_for_device(caller: Caller, attribute: int, value: int, kernel: int) -> None:
    _set(caller, kernel, attribute, value)


@call("cudaFuncSetCacheConfig cuFuncSetCacheConfig cuKernelSetCacheConfig", "pu")
def _prefer_cache(caller: Caller, kernel: int, choice: int) -> None:
    """A preference, which a GPU is free to ignore too."""
    kernel_of(caller, kernel)
    require(choice < 4)


@call("cudaFuncGetName cuFuncGetName cuKernelGetName", "Pp")
def _name(caller: Caller, kernel: int) -> int:
    return caller.lasting_string(kernel_of(caller, kernel).name)


@call("cudaFuncGetParamInfo cuFuncGetParamInfo cuKernelGetParamInfo", "ppPP")
def _parameter(caller: Caller, kernel: int, index: int) -> tuple[int, int]:
    function = kernel_of(caller, kernel).function
    require(index < len(function.parameters))
    return parameter_offsets(function)[index], function.parameters[index].size


@call(
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor cuOccupancyMaxActiveBlocksPerMultiprocessor",
    "Ipip",
)
@call("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", "Ipip")
@call("cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", "Ipip")
def blocks_at_once(caller: Caller, handle: int, threads: int, shared: int) -> int:
    kernel = kernel_of(caller, handle)
    require(threads > 0)
    if threads > most_threads(caller, kernel) or shared > kernel.most_dynamic_shared:
        return 0
    figures = kernel.figures._replace(shared=(kernel.figures.shared or 0) + shared)
    return min(block_limits(figures, caller.process.architecture, threads).values())


@call("cuOccupancyMaxPotentialBlockSize cuOccupancyMaxPotentialBlockSizeWithFlags", "IIpppi")
def _best_block(
    caller: Caller, handle: int, shared_of: int, shared: int, limit: int
) -> tuple[int, int]:
    most = min(most_threads(caller, kernel_of(caller, handle)), limit or MAX_THREADS)

    def blocks(threads: int) -> int:
        needed = caller.channel.call(shared_of, threads) if shared_of else shared
        return blocks_at_once(caller, handle, threads, needed)

    choices = [(blocks(n), n) for n in occupancy.block_sizes(most)]
    return max(choices, key=lambda each: each[0] * each[1])
