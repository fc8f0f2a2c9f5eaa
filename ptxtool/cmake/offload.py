"""Carry out the commands that CMake wrote for a target with offload LTO."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ptxtool.cmake.launcher import CHOICE, chosen_compiler
from ptxtool.driver import plan
from ptxtool.driver.both_sides import compile_both_sides
from ptxtool.driver.dialects.meaning import passed_to_the_host
from ptxtool.driver.dialects.words import Flag, flattened, grouped, value_of
from ptxtool.driver.hostlink import carriers
from ptxtool.driver.hostlink.device_link import with_device_link
from ptxtool.driver.hostlink.selection import select, trial_of
from ptxtool.driver.job import Compile
from ptxtool.formats.container import Model
from ptxtool.link.job import Job
from ptxtool.offload.flags import link_flags
from ptxtool.policy import Policy
from ptxtool.support.cache import key_of
from ptxtool.support.errors import UsageError
from ptxtool.support.files import DATA_ROOT
from ptxtool.support.process import run
from ptxtool.target.arch import Target, parse_targets
from ptxtool.toolkit.cuda import Toolkit
from ptxtool.toolkit.host_compiler import find_host_compiler

# Any compiler takes these. One marks a CUDA source, and one the start of its target's own options.
MARK, _OWN_OPTIONS = "-DPYPTX_OFFLOAD_CUDA", ("-UPYPTX_OFFLOAD_OPTIONS",)
_GPUS = ("--offload-arch=", "--cuda-gpu-arch=")
_ALWAYS_SO = re.compile(r"-x(cuda)?|-f(gpu-rdc|offload-lto.*)|--offload-new-driver|--cuda-path=.*")
_COMPILER = re.compile(r"(.*-)?(c\+\+|g\+\+|clang(\+\+)?|gcc|cc)(-[\d.]+)?")


def job_of(command: Sequence[str], policy: Policy, toolkit: Toolkit) -> Compile:
    """`command` may start with a launcher such as ccache."""
    at = next((n for n, word in enumerate(command) if word.startswith("-")), len(command)) - 1
    flags = [flag for flag in grouped(command[at + 1 : -1]) if flag != ("-c",)]
    outputs = [flag[1] for flag in flags if flag[0] == "-o"]
    if not outputs:
        raise UsageError(f"this is no compile that CMake wrote: {' '.join(command)}")
    listed = ",".join(filter(None, (value_of(flag, _GPUS) for flag in flags)))
    targets = parse_targets(listed or str(toolkit.architectures[0]), toolkit.architectures)
    dropped = ("-o", CHOICE, *_GPUS)
    flags = [f for f in flags if not (f[0].startswith(dropped) or _ALWAYS_SO.fullmatch(f[0]))]
    job = plan.for_both_sides(
        Path(command[-1]),
        Path(outputs[-1]),
        [each.arch for each in targets],
        policy,
        toolkit,
        [f"-ccbin={command[at]}", "-rdc=true", *flattened(_with_cmakes_levels_for_the_host(flags))],
        is_relocatable=True,
    )
    return job._replace(launcher=command[:at], compiler=chosen_compiler(command))


def compile_source(command: Sequence[str], linking: Job, clang: str) -> None:
    job = job_of(command, linking.policy, linking.toolkit)._replace(clang=[clang])
    compile_both_sides(job, linking._replace(targets=tuple(map(Target, job.architectures))))


def _with_cmakes_levels_for_the_host(flags: Sequence[Flag]) -> list[Flag]:
    """The device has the policy's, unless the target's own options say otherwise."""
    end = flags.index(_OWN_OPTIONS) if _OWN_OPTIONS in flags else 0
    early = [(passed_to_the_host(*f),) if f[0].startswith(("-O", "-g")) else f for f in flags[:end]]
    return [*early, *flags[end:]]


def without_device_options(command: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options of `ptxtool link` that we or the user gave, and the rest."""
    options, rest, words = [], [], iter(command)
    for word in words:
        if word == "-Xoffload-linker":
            options.append(next(words, ""))
        elif word.startswith("-Xptxtool="):
            options.append(word.partition("=")[2])
        else:
            rest.append(word)
    return options, rest


def link(command: Sequence[str], options: Sequence[str], job: Job, folder: Path) -> int:
    """`folder` keeps the device link's object, which the linker lists among its dependencies."""
    compilers = (word for word in command if _COMPILER.fullmatch(os.path.basename(word)))
    folders = [Path(word[2:]) for word in command if word.startswith("-L")]
    found = carriers.carriers(carriers.input_files(command[1:], folders))
    if Model.OPENMP in select(found).models():  # which only clang's own wrapper can register
        for_us = [word for each in options for word in ("-Xoffload-linker", each)]
        command = [*command, *link_flags(DATA_ROOT), *for_us]
    elif found:
        triple = find_host_compiler(next(compilers, command[0])).triple
        selection = select(found, trial_of(command, triple, "-Wl,"))
        output = Path(command[command.index("-o") + 1]).absolute()
        made = folder / f"{output.name}.{key_of(output)[:8]}.o"
        command = with_device_link(command, job._replace(output=output), selection, triple, made)
    return abs(run(command, capture=False).returncode)
