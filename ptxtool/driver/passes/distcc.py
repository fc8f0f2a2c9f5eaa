"""distcc keeps a .cu file at home: it knows neither that suffix nor -x. It gets one that has its
headers pasted in, under a name that it knows."""

from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess

from ptxtool.driver.dialects.words import flattened, grouped, value_of
from ptxtool.driver.job import Compile
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder

_FOR_THE_PREPROCESSOR = ("-M", "-include", "--include=", "-imacros", "-x")
_THAT_DISTCC_DROPS = ("-D", "-U")


def takes(job: Compile) -> bool:
    return job.language == "cuda" and any(Path(word).name == "distcc" for word in job.launcher)


def compile_cuda(job: Compile, flags: Sequence[str], result: Path) -> CompletedProcess[str]:
    with scratch_folder() as scratch:
        whole = Path(scratch, f"{job.source.stem}.ii")
        # clang takes preprocessed CUDA for host code, so macros stay as they are.
        done = run(
            [*job.clang, *flags, "-E", "-frewrite-includes", "-o", whole, job.source_argument]
        )
        if done.returncode:
            return done
        rest = [flag for flag in grouped(flags) if value_of(flag, _FOR_THE_PREPROCESSOR) is None]
        rest = [(f"-Xclang={''.join(f)}",) if value_of(f, _THAT_DISTCC_DROPS) else f for f in rest]
        rest.append(("-Xclang=-main-file-name", f"-Xclang={job.source.absolute()}"))
        command = [*job.launcher, *job.clang, "--language=cuda", *flattened(rest)]
        return run([*command, "-Qunused-arguments", "-o", result, "-c", whole])
