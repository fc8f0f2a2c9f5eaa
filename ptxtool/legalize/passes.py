"""When each repair runs."""

from ptxtool.arch import Arch
from ptxtool.ir.module import Module
from ptxtool.legalize import (
    atomics,
    by_value,
    computed_goto,
    cuda_atomics,
    cycles,
    dead_blocks,
    directives,
    exceptions,
    fast_math,
    host_habits,
    initializers,
    math,
    openmp,
    plain_printf,
    reflection,
    shared_memory,
    signatures,
    unsupported,
)
from ptxtool.legalize.finding import Finding


def as_written(module: Module) -> bool:
    """On what clang's front end wrote. True if clang left the optimising to us."""
    cuda_atomics.repair(module)
    fast_math.repair(module)
    directives.repair(module)
    return by_value.repair(module)


def prepare(module: Module) -> list[Finding]:
    """Once for each input, before symbols are resolved, so a repair may call a library."""
    reflection.repair(module)
    host_habits.repair(module)
    exceptions.repair(module)
    computed_goto.repair(module)
    dead_blocks.repair(module)
    signatures.repair(module)
    math.repair(module)
    plain_printf.repair(module)
    openmp.repair(module)
    shared_memory.repair(module)
    return [
        *atomics.findings(module),
        *initializers.findings(module),
        *shared_memory.findings(module),
        *unsupported.findings(module),
    ]


def finish(module: Module, arch: Arch) -> bool:
    """After the optimiser, which makes hazards of its own. True if anything changed."""
    changes = [
        signatures.repair(module),
        shared_memory.repair(module),
        initializers.repair(module),
        cycles.repair(module),
        atomics.repair(module, arch),
    ]
    return any(changes)
