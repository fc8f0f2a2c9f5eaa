"""What several commands' parsers share."""

import argparse
import re
from pathlib import Path
from typing import NoReturn

from ptxtool.support.errors import UsageError, message


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None, usage: str | None = None) -> None:
        super().__init__(f"ptxtool {command}", usage, description, allow_abbrev=False)

    def error(self, problem: str) -> NoReturn:
        raise UsageError(message(problem, f"see '{self.prog} --help'"))

    def add_build_options(self) -> None:
        add = self.add_argument
        add("--arch", metavar="LIST", default="", help="GPU architectures, such as '80;90'")
        add("--build-type", metavar="TYPE", help="Debug, Release (default), RelWithDebInfo, ...")
        add("--policy", metavar="FILE", type=Path, help="a file that changes or adds build types")
        self.add_toolkit_options()

    def add_toolkit_options(self) -> None:
        """Either sets `cuda_path`."""
        add = self.add_argument
        add("--cuda-path", metavar="DIR", type=Path, help="a CUDA toolkit in place of the wheels")
        purpose = "12 for older drivers and GPUs; the default is 13"
        add("--cuda-version", metavar="N", dest="cuda_path", type=_wheels, help=purpose)


def _wheels(version: str) -> Path:
    from ptxtool.toolkit.cuda import wheels_of

    return wheels_of(version, "--cuda-version")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,12})\s*([KMG]?)(?:I?B)?", text.upper())
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 4096, 64K or 1G")
    return int(match[1]) << 10 * ["", "K", "M", "G"].index(match[2])
