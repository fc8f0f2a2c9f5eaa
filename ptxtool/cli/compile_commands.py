"""Write a compilation database in which CUDA sources have plain clang commands, for clangd."""

from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.cmake.compile_commands import translated
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import write_atomically
from ptxtool.toolkit.cuda import find_toolkit

_NAME = "compile_commands.json"


def main(argv: list[str]) -> int:
    parser = Parser("compile-commands", __doc__)
    parser.add_argument("build", metavar="BUILD", type=Path, help=f"the folder that has {_NAME}")
    parser.add_argument("-o", metavar="FILE", type=Path, default=Path(_NAME), help=f"./{_NAME}")
    parser.add_argument("--clang", metavar="PATH", default="", help="that of pyptx_add_* targets")
    parser.add_toolkit_options()
    args = parser.parse_args(argv)
    database = args.build if args.build.is_file() else args.build / _NAME
    if not (database.is_file() or args.clang):
        way_out = "configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        raise InputError(message(f"there is no {database}", way_out))
    data = translated(database, args.clang, find_toolkit(args.cuda_path))
    if not (args.o.is_file() and args.o.read_bytes() == data):
        write_atomically(args.o, data)
    return 0
