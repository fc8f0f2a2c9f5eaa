"""Add the device sources to a Makefile build's compile_commands.json."""

from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.cmake.compile_commands import add_device_commands


def main(argv: list[str]) -> int:
    parser = Parser("cmake-commands", __doc__)
    parser.add_argument("build", metavar="BUILD_DIR", type=Path)
    parser.add_argument("clang", metavar="CLANG")
    args = parser.parse_args(argv)
    add_device_commands(args.build, args.clang)
    return 0
