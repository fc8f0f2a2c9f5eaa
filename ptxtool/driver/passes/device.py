"""The pass that makes bitcode for one GPU."""

from collections.abc import Iterator
from pathlib import Path
from subprocess import CompletedProcess

from ptxtool.driver.dialects import meaning
from ptxtool.driver.flags import arch_flags
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import distcc, late_pragmas, thread_local
from ptxtool.driver.passes.clang import identity, run_clang
from ptxtool.driver.passes.outcome import Failed, errors_in
from ptxtool.support.process import run
from ptxtool.target.arch import Arch


def flags(job: Compile, arch: Arch | None) -> list[str]:
    own = [*job.own_flags, *(arch_flags(job.language, arch) if arch else ())]
    own += [f"-cuid={identity(job)}"] * (job.language == "cuda")
    return own + meaning.for_the_device(job.user_flags)


def run_pass(job: Compile, arch: Arch | None, result: Path) -> str:
    """What clang printed. Where every way fails, the one with the fewest errors speaks."""
    logs = []
    for done in _attempts(job, flags(job, arch), result):
        if not done.returncode and result.exists():
            return done.stdout
        logs.append(done.stdout)
    failure = Failed(min(logs, key=lambda log: len(errors_in(log)) or len(log)), arch)
    if not job.host and any("-Werror" in each for each in job.user_flags):
        # If warnings were all, the user has asked clang to refuse the file.
        checking = [*job.clang, *flags(job, arch), "-w", "-fsyntax-only", job.source_argument]
        failure.is_final = not run(checking).returncode
    raise failure


def _attempts(job: Compile, words: list[str], result: Path) -> Iterator[CompletedProcess[str]]:
    compile_with = distcc.compile_cuda if distcc.takes(job) else run_clang
    yield compile_with(job, words, result)
    if job.language != "cuda":
        yield thread_local.compile_in_two_steps(job, words, result)
    elif done := late_pragmas.compile_preprocessed(job, words, result):
        yield done
    elif not job.host:
        # clang lets no host function override one that kernels can call, as a streambuf's would.
        # Such a file gets std:: as nvcc has it.
        yield compile_with(job, [*words, "-DPYPTX_HOST_ONLY_STD"], result)
