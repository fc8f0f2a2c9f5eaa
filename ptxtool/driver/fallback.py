"""Go through clang, and through nvcc where that fails. A real mistake is reported once."""

import sys
from collections.abc import Callable
from typing import NoReturn

from ptxtool.driver.advice import for_errors
from ptxtool.driver.dialects import meaning
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import nvcc
from ptxtool.driver.passes.outcome import Failed, NeedsNvcc, without_repeats
from ptxtool.support.errors import InputError, OverBudget, ToolError, UsageError, message, note


def by_either[Result](
    job: Compile, ours: Callable[[], Result], nvccs: Callable[[], Result]
) -> Result:
    try:
        return nvccs() if job.compiler == "nvcc" else _in_turn(job, ours, nvccs)
    except NeedsNvcc as failure:
        _report(job, failure)


def _in_turn[Result](
    job: Compile, ours: Callable[[], Result], nvccs: Callable[[], Result]
) -> Result:
    flag = meaning.only_nvccs(job.user_flags) if job.language == "cuda" else ""
    try:
        if flag:
            raise NeedsNvcc(f"only nvcc knows {flag}")
        return ours()
    except (NeedsNvcc, ToolError) as first:
        of_the_link = job.host and not isinstance(first, OverBudget)
        is_final = first.is_final if isinstance(first, NeedsNvcc) else not of_the_link
        if is_final or job.language != "cuda" or job.compiler == "clang" or not nvcc.is_there(job):
            raise
        try:
            result = nvccs()
        except Failed:
            # A file with host code was written for nvcc, which alone knows what in it is a mistake.
            # But a module's kernels may use what nvcc lacks, and our link explains more than its.
            if isinstance(first, ToolError) or (isinstance(first, Failed) and not job.host):
                raise first from None
            raise
        reason = first.reason if isinstance(first, NeedsNvcc) else str(first).splitlines()[0]
        note(f"{job.source} went through nvcc: {reason.replace(' error:', '')}")
        return result


def _report(job: Compile, failure: NeedsNvcc) -> NoReturn:
    if not isinstance(failure, Failed):
        way_out = (
            "use a toolkit that has nvcc" if job.compiler == "auto" else "let it go through nvcc"
        )
        raise UsageError(message(f"clang cannot compile {job.source}", failure.reason, way_out))
    sys.stderr.write(without_repeats([failure.log]))
    headline = f"cannot compile {job.source}" + f" for {failure.target}" * bool(failure.target)
    raise InputError(message(headline, *for_errors(failure.log)))
