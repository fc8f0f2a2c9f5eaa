"""What CMake asks while it configures, so that tools, flags and policies have one source."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ptxtool.devicelib.flags import Language
from ptxtool.driver import plan
from ptxtool.driver.flags import arch_flags, policy_flags
from ptxtool.policy import BUILT_IN, Policy, policy_for
from ptxtool.support.files import write_atomically
from ptxtool.target.arch import parse_targets
from ptxtool.toolkit import clang
from ptxtool.toolkit.cuda import Toolkit

Settings = dict[str, Sequence[str]]

_LANGUAGES: dict[str, Language] = {"C": "c", "CXX": "c++", "CUDA": "cuda"}
_NO_BUILD_TYPE = "NOCONFIG"  # CMake's own word for it


def tools(toolkit: Toolkit, launchers: Path) -> Settings:
    """The programs, and each language's flags for each GPU."""
    compiler = clang.find_clang()
    zig = clang.builtin_clang().command[0]
    builtin = len(compiler.command) > 1
    settings: Settings = {
        "CLANG": [_launcher(launchers, zig, "clang") if builtin else compiler.command[0]],
        "CLANG_CHOICE": ["builtin" if builtin else compiler.command[0]],
        "CLANG_VERSION": [compiler.version],
        "AR": [_launcher(launchers, zig, "ar")],
        "RANLIB": [_launcher(launchers, zig, "ranlib")],
        "DECIDING_FLAGS": [plan.DECIDING],
        "PYTHON": [sys.executable],
        "CUDA_VERSION": [toolkit.version],
        "OLDEST_GPU": [str(toolkit.architectures[0])],
    }
    for name, language in _LANGUAGES.items():
        for arch in toolkit.architectures:
            settings[f"{name}_FLAGS_{arch}"] = arch_flags(language, arch)
    return settings


def flags(
    language: str, policy: Policy, toolkit: Toolkit, host: str, given: Sequence[str], has_host: bool
) -> Settings:
    """Ours for one target and build type. `given` has the user's that decide them, and the
    word `ours` at their place."""
    earlier, later = given[: given.index("ours")], given[given.index("ours") + 1 :]
    return {
        "LIBRARY_FLAGS": plan.library_flags(_LANGUAGES[language], toolkit, given, host),
        "BUILD_FLAGS": plan.build_flags(policy, later, earlier, has_host=has_host),
    }


def _launcher(folder: Path, zig: str, tool: str) -> str:
    """CMake and clang's own tools take a program as one path, and Zig's are two words."""
    launcher = folder / tool
    folder.mkdir(parents=True, exist_ok=True)
    script = f'#!/bin/sh\nexec {shlex.quote(zig)} {tool} "$@"\n'
    write_atomically(launcher, os.fsencode(script), executable=True)
    # ccache tells compilers apart by this time, so it has to be that of the real one.
    written = os.stat(zig).st_mtime_ns
    os.utime(launcher, ns=(written, written))
    return str(launcher)


def policies(configs: Sequence[str], user_file: Path | None) -> Settings:
    """What each of a project's configurations means."""
    settings: Settings = {"POLICY_FILES": [str(path) for path in (BUILT_IN, user_file) if path]}
    for config in configs:
        build_type = "" if config == _NO_BUILD_TYPE else config
        policy = policy_for(build_type, user_file)
        settings[f"{config}_CONDITION"] = [f"$<CONFIG:{build_type}>"]
        settings[f"{config}_POLICY"] = [policy.name]
        settings[f"{config}_POLICY_FLAGS"] = policy_flags(policy)
        settings[f"{config}_OPTIMISED"] = [str(policy.speed_level > 0)]
        settings[f"{config}_TESTS"] = [str(policy.device_tests)]
    return settings


def architectures(text: str, toolkit: Toolkit) -> Settings:
    """The GPUs to compile for, oldest first, and the --arch list that links for them."""
    targets = parse_targets(text, toolkit.architectures)
    return {
        "GPUS": [str(target.arch) for target in targets],
        "LINK_GPUS": [str(target) for target in targets],
    }


def as_cmake(settings: Mapping[str, Sequence[str]]) -> str:
    return "".join(
        f"set({_literal('_PyPTX_' + name)} {_literal(';'.join(values))})\n"
        for name, values in settings.items()
    )


def _literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$") + '"'
