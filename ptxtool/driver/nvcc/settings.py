"""What nvcc's command line asks of the device link, as options of `ptxtool link`."""

import re
import shlex

from ptxtool.driver.dialects import meaning
from ptxtool.driver.nvcc.command_line import CommandLine
from ptxtool.support.errors import UsageError, message

_OF_NVLINK = {
    r"--?suppress-stack-size-warning|-w|--disable-warnings": "--suppress-stack-size-warning",
    r"-v|--verbose": "-Xptxas=-v",
}
_OF_FATBINARY = re.compile(r"-?(-compress(-all|-mode=\w+|=true|=false))")


def link_options(command: CommandLine) -> list[str]:
    own = [word for each in command.given if each.name == "-Xptxtool" for word in [each.value]]
    options = ["--remarks"] * command.has("--optimization-info")
    for word in _words(command, "--nvlink-options"):
        same = [ours for pattern, ours in _OF_NVLINK.items() if re.fullmatch(pattern, word)]
        if not same:
            way_out = "give options of 'ptxtool link' after -Xptxtool instead"
            raise UsageError(message(f"nvlink's option {word} cannot be honoured", way_out))
        options += same
    if command.has("--device-debug"):  # with -dopt it is optimised, so it can only have lines
        return [*options, *own, *["--build-type=Debug"] * (not command.has("--dopt"))]
    return [*options, *["--build-type=Debug"] * _is_cmakes_debug(command), *own]


def _is_cmakes_debug(command: CommandLine) -> bool:
    """To nvcc, -g is for the host alone. From CMake, -g with no -O is what Debug looks like."""
    hosts = meaning.for_the_host(command.source_flags)
    levels = ["-O0", *(each for each in hosts if each.startswith("-O"))]
    wants_speed = levels[-1] != "-O0" or command.has("--generate-line-info")
    return command.is_from_cmake and command.has("--debug") and not wants_speed


def compression(command: CommandLine) -> tuple[str, ...]:
    flags = [f"-compress-mode={each}" for each in command.values("--compress-mode")[-1:]]
    for word in _words(command, "-Xfatbin"):
        if not (known := _OF_FATBINARY.fullmatch(word)):
            headline = f"fatbinary's option {word} cannot be honoured"
            raise UsageError(message(headline, "only those that compress can"))
        flags.append(known[1])
    return () if command.has("--no-compress") else tuple(dict.fromkeys(flags))


def _words(command: CommandLine, name: str) -> list[str]:
    return [word for value in command.values(name) for word in shlex.split(value)]
