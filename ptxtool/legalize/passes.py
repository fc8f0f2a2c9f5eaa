"""Every repair and every reason to refuse, by phase and in order."""

from collections.abc import Callable, Iterable

from ptxtool.ir.module import IrModule
from ptxtool.legalize import unsupported
from ptxtool.legalize.calls import (
    always_inline,
    by_value,
    call_results,
    driver_printf,
    exceptions,
    kernel_parameters,
    packed,
    plain_printf,
    prototypes,
    result_stores,
    signatures,
    unions,
    variadics,
)
from ptxtool.legalize.debug import debug_info, debug_places, host_layout
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.flow import computed_goto, dead_blocks
from ptxtool.legalize.memory import (
    atomics,
    copies,
    cuda_atomics,
    narrow_stores,
    shared_memory,
    stack,
    tensor_maps,
    thread_local,
    wide_accesses,
    wrapping_indices,
)
from ptxtool.legalize.numbers import (
    conversions,
    denormals,
    fast_math,
    fixed_point,
    lanes,
    math,
    odd_widths,
    shifts,
    sign_bits,
)
from ptxtool.legalize.setting import Setting
from ptxtool.legalize.symbols import (
    constructors,
    cycles,
    directives,
    host_habits,
    indices,
    initializers,
    large_tables,
    names,
    openmp,
    reflection,
)

OfAnInput = tuple[Callable[[IrModule], Iterable[Finding] | None], ...]
OfAPartition = tuple[Callable[[IrModule, Setting], None], ...]

# What an option of LLVM's repairs.
OPTIONS = (
    "-expand-fp-convert-bits=64",  # wider conversions would call a library that does not exist
    # That pass derives one address from another also where an index wraps, as a `char` does.
    # The machine code of public kernels is no better with it.
    "-debug-counter=slsr-counter=1000000000",
)
# Each input, as clang's front end wrote it.
AS_WRITTEN: OfAnInput = (
    host_layout.findings,
    host_layout.forget_types,
    exceptions.repair,
    indices.repair,
    cuda_atomics.repair,
    fast_math.repair,
    directives.repair,
    kernel_parameters.drop_endless_bounds,
    stack.repair,
    by_value.findings,
    by_value.repair,
    variadics.repair,
    unions.repair,
    thread_local.repair,
)
# Each input, simplified. Symbols are yet to be resolved, so a repair may call a library.
SIMPLIFIED: OfAnInput = (
    always_inline.repair,
    reflection.repair,
    host_habits.repair,
    computed_goto.repair,
    dead_blocks.repair,
    signatures.repair,
    math.repair,
    fixed_point.repair,
    denormals.keep_denormal_inputs,
    plain_printf.repair,
    driver_printf.repair,
    openmp.repair,
    shared_memory.repair,
    wide_accesses.align_shared_memory,
    tensor_maps.repair,
    atomics.findings,
    initializers.findings,
    shared_memory.findings,
    thread_local.findings,
    unsupported.findings,
)
# Each input of a merged library, in place of all the others.
FOR_A_LIBRARY: OfAnInput = (
    exceptions.repair,
    variadics.repair,
    unions.repair,  # a merge may give one the name of a struct that has its members
    reflection.repair,
    host_habits.for_merging,
)
# Each input's part of a partition, once it has the link's names.
BOUND: OfAPartition = (prototypes.repair, debug_info.apply_policy, large_tables.repair)
# A partition, in one module, if it has constructors.
MERGED: OfAPartition = (constructors.evaluate,)
# After the optimiser, which makes hazards of its own.
OPTIMIZED: OfAPartition = (
    reflection.fold,
    lambda module, _: signatures.repair(module),
    packed.repair,
    lambda module, _: shared_memory.repair(module),
    initializers.repair,
    cycles.repair,
    atomics.repair,
    copies.repair,
    wide_accesses.repair,
    odd_widths.repair,
    lanes.repair,
    conversions.repair,
    kernel_parameters.repair,
    shifts.repair,
    wrapping_indices.repair,
    sign_bits.repair,
    denormals.repair,
    debug_places.repair,
    debug_info.describe_as_emitted,
)
# What the back end wrote.
EMITTED: tuple[Callable[[str, Setting], str], ...] = (
    call_results.repair_ptx,  # these three go by its comments, which the next may remove
    result_stores.repair_ptx,
    narrow_stores.repair_ptx,
    initializers.repair_ptx,
    cycles.repair_ptx,
    large_tables.repair_ptx,
    names.repair_ptx,
)


def on_input(phase: OfAnInput, module: IrModule) -> list[Finding]:
    return [finding for step in phase for finding in step(module) or ()]


def on_partition(phase: OfAPartition, module: IrModule, setting: Setting) -> None:
    for step in phase:
        step(module, setting)


def on_ptx(ptx: str, setting: Setting) -> str:
    for step in EMITTED:
        ptx = step(ptx, setting)
    return ptx
