"""Make compile_commands.json show plain clang for every device source."""

from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.cmake.compile_commands import mend


def main(argv: list[str]) -> int:
    parser = Parser("cmake-commands", __doc__)
    parser.add_argument("build", metavar="BUILD_DIR", type=Path)
    parser.add_argument("clang", metavar="CLANG")
    args = parser.parse_args(argv)
    mend(args.build, args.clang)
    return 0
