"""Refuse a link in which a kernel uses more than its budget, by the figures of `inspect`."""

from collections.abc import Iterator, Mapping, Sequence

from ptxtool.formats.cubin import UNBOUNDED, Kernel, read_cubin
from ptxtool.link.job import Budgets, Job
from ptxtool.link.package.images import LinkedImage
from ptxtool.link.split.plan import wants
from ptxtool.support.cache import Cache
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import OverBudget, message
from ptxtool.target.arch import Arch
from ptxtool.toolkit.assemble import Ptx, assembled_kernels
from ptxtool.workers.pool import Workers

_UNITS = {
    "registers": "registers",
    "spills": "bytes of spills",
    "stack": "bytes of stack",
    "shared": "bytes of shared memory",
}
_ADVICE = {
    "registers": "__launch_bounds__ makes ptxas use fewer, and may make it spill",
    "spills": "keep fewer values live at once, or loosen its __launch_bounds__",
    "stack": "local arrays, spills and the frames of the functions that it calls all count",
    "shared": "the __shared__ variables of the functions that it calls count too",
}


def enforce(job: Job, images: Sequence[LinkedImage], cache: Cache, workers: Workers) -> None:
    kernels = {}
    modules = []
    for image in images:
        arch, (has_cubin, _) = image.program.target.arch, wants(job, image.program)
        if has_cubin:
            kernels[arch] = read_cubin(image.cubin, str(job.output)).kernels
        else:
            modules.append(Ptx(str(job.output), image.ptx, arch, job.policy.debug_info == "full"))
    assembled = assembled_kernels(modules, job.toolkit, cache, workers)
    kernels.update(zip((module.arch for module in modules), assembled, strict=True))
    hold_to(job.budgets, kernels)


def hold_to(budgets: Budgets, kernels: Mapping[Arch, Sequence[Kernel]]) -> None:
    problems = [
        problem
        for arch in sorted(kernels)
        for kernel in kernels[arch]
        for problem in _excesses(kernel, f"kernel {demangle(kernel.name)} on {arch}", budgets)
    ]
    if problems:
        raise OverBudget(*problems)


def _excesses(kernel: Kernel, who: str, budgets: Budgets) -> Iterator[str]:
    for resource, limit in budgets._asdict().items():
        used, budget = getattr(kernel, resource), f"its budget of {limit} (--max-{resource})"
        if limit is None:
            continue
        if used is None:
            yield message(
                f"{who} cannot be held to {budget}: the figure is unknown",
                "spills are recorded by CUDA 12.9 or newer, for up to 8191 accesses in a function",
            )
        elif used == UNBOUNDED:
            yield message(
                f"{who} has an unbounded stack, over {budget}",
                "it reaches recursion, or an alloca whose size is known only at run time",
            )
        elif used > limit:
            yield message(f"{who} uses {used} {_UNITS[resource]}, over {budget}", _ADVICE[resource])
