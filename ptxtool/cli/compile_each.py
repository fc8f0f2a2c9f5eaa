"""A compiler launcher: run a clang command once for each architecture, and pack the results."""

import argparse

from ptxtool.arch import Arch
from ptxtool.cli.options import Parser
from ptxtool.cli.response_files import with_response_files
from ptxtool.cmake.each_architecture import repeat_compile


def main(argv: list[str]) -> int:
    parser = Parser("compile-each", __doc__)
    parser.add_argument("architectures", metavar="sm_80,sm_90", type=_architectures)
    parser.add_argument("command", metavar="COMMAND", nargs=argparse.REMAINDER)
    args = parser.parse_args(argv)
    command: list[str] = []
    for word in args.command:  # Ninja moves the flags of a long command into a response file
        command += with_response_files([word]) if word.startswith("@") else [word]
    return repeat_compile(command, args.architectures)


def _architectures(text: str) -> list[Arch]:
    found = [Arch.named(name) for name in text.split(",")]
    if not all(found):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of architectures")
    return list(filter(None, found))
