"""What is done to a partition of kernels for speed alone, by phase and in order."""

from collections.abc import Callable

from ptxtool.ir.module import IrModule
from ptxtool.legalize.memory import wide_accesses
from ptxtool.tune import (
    address_spaces,
    alignment,
    final_forms,
    loops,
    mixed_spaces,
    neighbours,
    stack_choices,
)

Phase = tuple[Callable[[IrModule], None], ...]

# Each input's part of it.
BOUND: Phase = (loops.advise,)
# After the optimiser.
OPTIMIZED: Phase = (
    wide_accesses.widen,  # so that the rest see a small copy's loads and stores
    stack_choices.promote,
    address_spaces.specialise,
    mixed_spaces.separate,
    alignment.align_arrays,
    neighbours.share_addresses,
    final_forms.additions,
)


def run(phase: Phase, module: IrModule) -> None:
    for step in phase:
        step(module)
