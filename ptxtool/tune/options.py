"""LLVM's thresholds, which are set for a CPU.

A GPU hides the wait for memory only with many loads in flight, and has no cache of note for its
stack. So kernels gain from far more unrolling: it batches loads, and lets arrays become registers.
"""

from ptxtool.policy import Policy

FROM_THE_START = (
    # Or the halves of a float2 sink into the branches that use them, and are loaded one by one.
    "-instcombine-code-sinking=false",
    "-opt-disable=reassociate",  # it forgets that an index cannot wrap, which neighbours.py needs
)
_FOR_KERNELS = (
    *FROM_THE_START,
    "-unroll-threshold=1000",
    "-unroll-partial-threshold=250",
    "-scev-cheap-expansion-budget=24",  # to count a loop's rounds may take a division
    "-pragma-unroll-threshold=1000000",  # nvcc does as it is told
    "-disable-lsr",  # it keeps a 64-bit pointer in registers for each access, and ptxas has its own
)
_FOR_A_PROGRAM = ("-unroll-runtime=false",)  # as on most CPUs, for a quick link


def llvm_options(policy: Policy, *, is_plain_program: bool) -> tuple[str, ...]:
    if is_plain_program:
        return _FOR_A_PROGRAM
    return _FOR_KERNELS if policy.is_for_speed and policy.speed_level > 1 else ()
