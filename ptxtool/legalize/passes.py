"""Every repair and every reason to refuse, by phase and in order."""

from collections.abc import Callable, Iterable

from ptxtool.ir.module import IrModule
from ptxtool.legalize import (
    always_inline,
    atomics,
    by_value,
    call_results,
    computed_goto,
    constructors,
    conversions,
    copies,
    cuda_atomics,
    cycles,
    dead_blocks,
    debug_info,
    debug_places,
    denormals,
    directives,
    driver_printf,
    exceptions,
    fast_math,
    fixed_point,
    host_habits,
    host_layout,
    indices,
    initializers,
    kernel_parameters,
    lanes,
    large_tables,
    math,
    names,
    narrow_stores,
    odd_widths,
    openmp,
    packed,
    plain_printf,
    prototypes,
    reflection,
    result_stores,
    shared_memory,
    shifts,
    sign_bits,
    signatures,
    stack,
    tensor_maps,
    thread_local,
    unions,
    unsupported,
    variadics,
    wide_accesses,
)
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.setting import Setting

OfAnInput = tuple[Callable[[IrModule], Iterable[Finding] | None], ...]
OfAPartition = tuple[Callable[[IrModule, Setting], None], ...]

# What an option of LLVM's repairs.
OPTIONS = (
    "-expand-fp-convert-bits=64",  # wider conversions would call a library that does not exist
    # Both passes take an address's offset out of an index that may wrap, as a `char` does. Together
    # they save under 1% of the instructions in NVIDIA's samples, as ptxas does the same work.
    "-disable-separate-const-offset-from-gep",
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
