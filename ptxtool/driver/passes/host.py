"""The pass that makes the host's object of a .cu file. It stops at IR, which is adapted between."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ptxtool.driver.dialects import meaning
from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import distcc, late_pragmas
from ptxtool.driver.passes.clang import identity, run_clang
from ptxtool.driver.passes.outcome import Failed, NeedsNvcc
from ptxtool.support.cache import Cache, digest, key_of, program_stamp
from ptxtool.support.process import run, started
from ptxtool.workers.slots import Slots, lent

# What GCC and clang each do with a runtime of their own.
_INSTRUMENTS = re.compile(
    r"-fsanitize=.*|--coverage|-fprofile-(arcs|generate|use).*|-ftest-coverage"
)
# nvcc's own pragmas never reach a host's compiler, and GCC's groups of warnings lack the others.
_NOT_MEANT = "unknown-pragmas", "missing-braces", "c++98-compat-extra-semi"
_READS_A_FILE = re.compile(rb"\.inc(?:bin|lude)\\?[\s\\]")  # in assembly
_NOT_ALONE = re.compile(
    r"-(.*=native|gsplit-dwarf|-coverage|Wa,|Xassembler|Xclang|mllvm|-?save-"
    r"|f(profile|test-coverage|stack-usage|time-trace|save-|pass-plugin|sanitize))"
)
_HOST_LTO = re.compile(r"-flto(=.*)?|-f(no-)?fat-lto-objects")
_OF_THE_SOURCE = re.compile(r"-(M|x|Xarch_device|cuid|foffload|fgpu|-offload|-cuda).*")


def flags(job: Compile) -> list[str]:
    assert job.host
    users = [each for each in meaning.for_the_host(job.user_flags) if not _HOST_LTO.fullmatch(each)]
    quiet = [f"-Wno-{each}" for each in _NOT_MEANT if f"-W{each}" not in users]
    # Programs that have only met GCC get away with overflows that clang would act on.
    lenient = ["-fwrapv"] * (not job.host.compiler.is_clang)
    return [*job.host.own_flags, f"-cuid={identity(job)}", *lenient, *users, *quiet]


def run_pass(job: Compile, result: Path) -> str:
    """What clang printed."""
    assert job.host
    words = flags(job)
    for flag in filter(_INSTRUMENTS.fullmatch, () if job.host.compiler.is_clang else words):
        raise NeedsNvcc(f"with {flag}, host code has to be compiled by {job.host.compiler.path}")
    for flag in meaning.for_the_host(job.user_flags):
        if flag.startswith("-flto") and flag not in job.user_flags:  # not CMake's, for all of C++
            raise NeedsNvcc(f"only {job.host.compiler.path} writes objects for its own {flag}")
    at_home = job._replace(launcher=()) if distcc.takes(job) else job
    words += ["-S", "-Xclang=-disable-llvm-passes", "-Qunused-arguments"]
    if (done := run_clang(at_home, words, result)).returncode:
        done = late_pragmas.compile_preprocessed(job, words, result) or done
    if done.returncode or not result.exists():
        raise Failed(done.stdout)
    return done.stdout


@contextmanager
def generating(job: Compile, ir: Path, result: Path, *, may_cache: bool) -> Iterator[None]:
    """Optimises the IR and makes its object: meanwhile if a core is spare, or else afterwards."""
    assert job.host
    users = [flag for flag in grouped(flags(job)[len(job.host.own_flags) :]) if _matters(flag[0])]
    command = [*job.clang, "-target", job.host.compiler.triple, *flattened(users), "-w"]
    command += ["-Qunused-arguments", "-c", "-xir"]
    # An edit to a kernel leaves it as it was.
    cache, key = Cache(enabled=may_cache), _key(command, ir)
    if key and (stored := cache.get(key)):
        result.write_bytes(stored)
        yield
        return
    command += [str(ir), "-o", str(result)]
    if release := Slots(limited_by_user=False).take():
        with started(command) as process, lent(release, process.has_ended):
            yield
            done = process.finish()
    else:
        yield
        done = run(command)
    if done.returncode:
        raise Failed(done.stdout)
    if key:
        cache.put(key, result.read_bytes())
        cache.trim()


def _key(command: Sequence[str], ir: Path) -> str:
    """Empty if more than the command and the IR decides the object, or there are other results."""
    text = ir.read_bytes()
    if _READS_A_FILE.search(text) or any(map(_NOT_ALONE.match, command)):
        return ""
    return key_of(program_stamp(command[0]), command, digest(text))


def _matters(flag: str) -> bool:
    return flag != "-v" and not _OF_THE_SOURCE.fullmatch(flag)
