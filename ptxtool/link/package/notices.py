"""What a link has to say besides errors: warnings, remarks and --why."""

import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
lazy from urllib.parse import unquote

from ptxtool.link.job import Job
from ptxtool.link.package.images import LinkedImage
from ptxtool.link.resolve.program import Program
from ptxtool.link.split.tasks import Compiled
from ptxtool.support.errors import message
from ptxtool.toolkit import nvidia
lazy from ptxtool.formats.cubin import read_cubin
lazy from ptxtool.formats.cubin.stack import FOR_ALLOCA
lazy from ptxtool.link.check.why import why
lazy from ptxtool.support.demangle import demangle

# Said of a variable in a cycle, which has to be declared `.extern` ahead of its definition.
# And by CUDA 12, in a Debug link of objects that have no debug information.
_SPURIOUS = re.compile(
    r"Unresolved extern variable .* ignoring extern qualifier|\.debug_\w+ section not found"
)
# As under nvcc, `#pragma unroll` is a wish. CUB has it on loops of unknown length.
_NOT_UNROLLED = "loop not unrolled: the optimizer was unable"
# stack_warnings() says more.
_UNKNOWN_STACK = re.compile(r"Stack size for entry function .* cannot be statically determined")


def warnings(job: Job, image: LinkedImage) -> Iterator[str]:
    program = image.program
    if not (program.host_names or job.offload):
        cause = "there is no start-up code" if program.is_executable else "no input has a kernel"
        yield f"{job.output} is empty: {cause}"
    for said in (each for log in image.logs if "warning" in log for each in nvidia.messages(log)):
        if not (_SPURIOUS.search(said.text) or _UNKNOWN_STACK.search(said.text)):
            yield _readable(said.text)


def stack_warnings(
    job: Job, images: Sequence[LinkedImage], results: Sequence[Compiled]
) -> Iterator[str]:
    """One for all kernels and architectures, since a host sets one size."""
    if not job.stack_size_warning or any(each.program.is_executable for each in images):
        return  # `run` sets a large one
    is_all_ir = all(unit.is_ir for each in images for unit in each.program.units)
    if is_all_ir and not any("call" in each.ptx or "alloca" in each.ptx for each in results):
        return
    cubins = (read_cubin(each.cubin, str(job.output)) for each in images if each.cubin)
    needs = [(k.stack_need, k.name) for each in cubins for k in each.kernels if k.stack_need]
    if not needs:
        return
    need, kernel = max(needs, key=lambda pair: pair[0].to_set)
    others = sorted({_readable(name) for _, name in needs if name != kernel})
    name = textwrap.shorten(_readable(need.recurring), 100, placeholder=" ...")
    recursion = f", and up to {need.per_level} for each level of recursion, as in {name}"
    allowed = [f"{need.levels} levels"] if need.per_level else []
    allowed += [f"{FOR_ALLOCA >> 10} KiB of alloca"] if need.has_alloca else []
    yield message(
        f"the stack of kernel {_readable(kernel)} cannot be sized, and a host's default is 1 KiB",
        _readable(f"it takes {need.fixed} bytes{recursion if need.per_level else ''}"),
        f"nor can that of {', '.join(others[:3])}{', ...' if others[3:] else ''}" if others else "",
        f"before launching, call cudaDeviceSetLimit(cudaLimitStackSize, {need.to_set}),"
        f" or cuCtxSetLimit(CU_LIMIT_STACK_SIZE, {need.to_set})",
        f"that allows for {' and '.join(allowed)}" if allowed else "",
        "" if job.offload else "pyptx_embed has the figure as <name>_image_stack_size",
        "the link's --suppress-stack-size-warning hides this",
    )


def print_why(job: Job, programs: Sequence[Program]) -> None:
    for name in job.why:
        print("\n".join(why(name, program) for program in programs))


def print_tool_output(job: Job, images: Sequence[LinkedImage], results: Sequence[Compiled]) -> None:
    programs = [each.program for each in images]
    for log in (log for each in images for log in each.logs):  # what -Xptxas -v asks for
        for line in re.findall(r"^(?:ptxas info|    \d+ bytes).*", log, re.M):
            print(_readable(line), file=sys.stderr)
    logs = [unit.summary.remarks for each in programs for unit in each.units if not unit.is_ours]
    lines = "".join([*logs, *(result.llvm_log for result in results)]).splitlines()
    for line in dict.fromkeys(lines):
        if _NOT_UNROLLED in line and not job.remarks:
            continue
        if remark := re.match(r"remark: (.*?:\d+:\d+): (.*)", line):
            line = f"{remark[1]}: remark: {remark[2]}"
        print(_readable(line), file=sys.stderr)


def _readable(text: str) -> str:
    text = re.sub(r"\$(?:[0-9a-f]{6}\d*|host)\b", "", text)
    text = re.sub(r"\b_Z\w+", lambda name: demangle(name[0]), text)
    place, remark, rest = text.partition(": remark: ")
    return unquote(place) + remark + rest if remark else text
