"""Carry out nvcc's command line."""

import os
from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.nvcc import answers, targets
from ptxtool.driver.nvcc.command_line import PHASES, CommandLine
from ptxtool.driver.nvcc.sources import Sources
from ptxtool.driver.passes import nvcc
from ptxtool.link.job import Job
from ptxtool.support.errors import InputError, UsageError, note
from ptxtool.support.files import write_atomically
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import LLVM_GENERATIONS, Target
from ptxtool.toolkit.cuda import Toolkit
lazy from ptxtool.driver.nvcc.home import cuda_home
lazy from ptxtool.driver.nvcc.kept import keep_device_code
lazy from ptxtool.driver.nvcc.linking import Linker

_PREPROCESSING = {
    "--preprocess": "-E",
    "--generate-dependencies": "-M",
    "--generate-nonsystem-dependencies": "-MM",
}
_WITH_A_COMPILE = ("-MF", "-MD", "-MMD")
_OF_THE_DEVICE = (".ptx", ".cubin", ".fatbin", ".ltoir")


def carry_out(command: CommandLine, job: Job, policy_file: Path | None) -> int:
    """`job` has the toolkit, the policy and the options of the device link."""
    named = targets.asked_for(command, job.toolkit)
    if reason := _why_nvcc_alone(command, named):
        note(f"the command goes to nvcc: only it knows {reason}")
        return _by_nvcc(command, job.toolkit)
    targets.require_all_supported(named, job.toolkit)
    asked = named or targets.default(job.toolkit)
    sources = Sources(command, asked, job.policy, job.toolkit, policy_file)
    if command.has("--verbose", "--dryrun"):
        answers.describe_toolkit(job.toolkit)
    if not command.files:
        raise UsageError("no input files")
    for path in command.files:
        is_hosts = sources.language(path) not in (None, "cuda")  # whose compiler may not read it
        if not (is_hosts or path.exists() or command.has("--dryrun")):
            raise InputError(f"cannot read {path}: there is no such file")
    if PHASES[command.phase] is not None:
        return _each_source(sources, job)
    with scratch_folder() as scratch:
        return _link(sources, job._replace(targets=named), scratch)


def _why_nvcc_alone(command: CommandLine, named: Sequence[Target]) -> str:
    gpus = (gpu or arch for arch, gpu in targets.codes_of(named))
    reasons = [command.for_nvcc_alone]
    reasons += [
        str(each) for each in gpus if each.number > 100 and each.number not in LLVM_GENERATIONS
    ]
    reasons += [
        f"what to do with {each}" for each in command.files if each.suffix in _OF_THE_DEVICE
    ]
    return next(filter(None, reasons), "")


def _by_nvcc(command: CommandLine, toolkit: Toolkit) -> int:
    ours = ("-Xptxtool", "--front-end", "--step")
    words = [word for each in command.given if each.name not in ours for word in each.words]
    libraries = cuda_home(toolkit) / "lib64"
    folders = [f"-L{libraries}", f"-L{libraries / 'stubs'}"]
    done = run([nvcc.program(toolkit), *words, *folders], capture=False, overriding=nvcc.READ_ONCE)
    return done.returncode


def _each_source(sources: Sources, job: Job) -> int:
    command, phase = sources.command, sources.command.phase
    named, folder = command.value("--output-file"), command.value("--output-directory")
    files = [each for each in command.files if sources.language(each)]
    if named and len(files) > 1:
        headline = f"-o names one file, and {phase} writes one for each of {len(files)} sources"
        raise UsageError(headline)
    for source in files:
        usual = Path(folder, source.with_suffix(PHASES[phase] or ".o").name)
        output = Path("/dev/stdout" if named == "-" else named or usual)
        if not _announced(sources, source, output):
            continue
        if phase in _PREPROCESSING:
            _preprocess(sources, source, usual)
        elif PHASES[phase] == ".o":
            sources.compile(source, output, command.source_flags, job)
            _keep(command, source.stem, output)
        elif sources.language(source) == "cuda":
            sources.image(source, output, command.source_flags, job)
        else:
            raise UsageError(f"{source} is not CUDA C++, so it has no device code; add -x cu")
    return 0


def _preprocess(sources: Sources, source: Path, its_object: Path) -> None:
    command = sources.command
    flags, named = command.source_flags, command.value("--output-file")
    if command.phase != "--preprocess":
        named = command.value("-MF", named)
        flags = flattened([flag for flag in grouped(flags) if flag[0] not in _WITH_A_COMPILE])
        flags += ["-MT", str(its_object)] * (not command.has("-MT"))
    output = None if named in ("", "-") else Path(named)
    sources.preprocess(source, output, flags, _PREPROCESSING[command.phase])


def _link(sources: Sources, job: Job, scratch: Path) -> int:
    command, phase = sources.command, sources.command.phase
    form = next((each for each in ("cubin", "fatbin") if command.has(f"--{each}")), "object")
    names = {"--device-link": f"a_dlink.{form.replace('object', 'o')}", "--lib": "a.a"}
    usual = Path(command.value("--output-directory"), names.get(phase, "a.out"))
    output = Path(command.value("--output-file") or usual)
    if output.exists() and any(map(output.samefile, filter(Path.exists, command.files))):
        raise InputError(f"the output {output} is also an input; give -o another name")
    objects = [
        _compiled(sources, job, path, scratch / str(n), output)
        for n, path in enumerate(command.files)
    ]
    home = cuda_home(job.toolkit)
    linker = Linker(command, job._replace(output=output), sources.policy_file, home, objects)
    is_real = not command.has("--dryrun")
    if phase == "--device-link":
        if is_real:
            write_atomically(output, linker.device_link(form) or linker.nothing_to_register())
        return 0
    if phase == "--lib":
        return _run(command, linker.archive(output))
    registered = []
    if is_real and not command.has("--no-device-link") and (linked := linker.device_link()):
        registered.append(scratch / "device_link.o")
        registered[0].write_bytes(linked)
        _keep(command, f"{output.stem}_dlink", registered[0])
    status = _run(command, linker.host_link(output, registered))
    if phase == "--run" and not status:
        return _run(command, [os.path.abspath(output), *command.values("--run-args")])
    return status


def _compiled(sources: Sources, job: Job, path: Path, folder: Path, output: Path) -> Path:
    if not sources.language(path):
        return path
    folder.mkdir()
    result, flags = folder / f"{path.stem}.o", sources.command.source_flags
    if sources.command.has("-MD", "-MMD"):  # which are about the program, not a passing object
        flags += ["-MT", str(output)] * (not sources.command.has("-MT"))
        flags += ["-MF", str(output.with_suffix(".d"))] * (not sources.command.has("-MF"))
    if _announced(sources, path, result):
        sources.compile(path, result, flags, job)
        _keep(sources.command, path.stem, result)
    return result


def _announced(sources: Sources, source: Path, output: Path) -> bool:
    """Whether it is to be done, too."""
    if sources.command.has("--verbose", "--dryrun"):
        answers.describe_compile(sources, source, output)
    return not sources.command.has("--dryrun")


def _run(command: CommandLine, words: Sequence[str]) -> int:
    if command.has("--verbose", "--dryrun"):
        answers.describe_step(words)
    return 0 if command.has("--dryrun") else abs(run(words, capture=False).returncode)


def _keep(command: CommandLine, stem: str, made: Path) -> None:
    if command.has("--keep", "--save-temps") and made.is_file():
        keep_device_code(made, Path(command.value("--keep-dir")), stem)
