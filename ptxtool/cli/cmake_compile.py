"""A compiler launcher: carry out a clang command that CMake wrote, as `ptxtool compile` would."""

import argparse

from ptxtool.cli.options import Parser
from ptxtool.cmake.launcher import job_of
from ptxtool.driver.dialects.response_files import opened
from ptxtool.driver.objects import compile_for_the_device
from ptxtool.support.process import run
from ptxtool.target.arch import Arch


def main(argv: list[str]) -> int:
    parser = Parser("cmake-compile", __doc__)
    parser.add_argument("--arch", metavar="sm_80,sm_90", type=_architectures, default=[])
    parser.add_argument("--clang", metavar="PATH", required=True)
    parser.add_toolkit_options()
    parser.add_argument("command", metavar="COMMAND", nargs=argparse.REMAINDER)
    args = parser.parse_args(argv)
    command = opened(args.command)  # Ninja moves the flags of a long command into a file
    if "-c" not in command:  # CMake copies a source that is already IR or PTX
        return run(command, capture=False).returncode
    job = job_of(command, args.clang, args.arch)._replace(cuda_path=args.cuda_path)
    compile_for_the_device(job, in_place=True)
    return 0


def _architectures(text: str) -> list[Arch]:
    found = [Arch.named(name) for name in text.split(",")]
    if not all(found):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of architectures")
    return list(filter(None, found))
