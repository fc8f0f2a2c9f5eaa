"""Compile C, C++, CUDA C++ or LLVM IR to bitcode. Flags after -- go to the compiler, and
may be clang's or nvcc's."""

from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.cli.response_files import opened
from ptxtool.driver import nvcc_flags
from ptxtool.driver.command import COMPILERS
from ptxtool.driver.source import compile_source
from ptxtool.policy import policy_for
from ptxtool.target.arch import parse_targets
from ptxtool.toolkit.cuda import find_toolkit


def main(argv: list[str]) -> int:
    parser = Parser("compile", __doc__, "%(prog)s SOURCE -o OBJECT [options] [-- FLAGS]")
    parser.add_argument("source", metavar="SOURCE", type=Path)
    parser.add_argument("-o", dest="output", metavar="OBJECT", type=Path, required=True)
    parser.add_build_options()
    parser.add_argument("--compiler", choices=COMPILERS, default="clang", help="for a .cu file")
    split = argv.index("--") if "--" in argv else len(argv)
    given = list(nvcc_flags.parse(argv[:split]))  # nvcc's flags need no -- before them
    ours = [word for each in given if not each.option for word in each.words]
    nvccs = [word for each in given if each.option for word in each.words]
    args, unknown = parser.parse_known_args(ours)
    if unknown:
        parser.error(f"unknown arguments: {' '.join(unknown)}; flags for the compiler go after --")
    toolkit = find_toolkit(args.cuda_path)
    compile_source(
        args.source,
        args.output,
        [target.arch for target in parse_targets(args.arch, toolkit.architectures)],
        policy_for(args.build_type, args.policy),
        toolkit,
        [*nvccs, *opened(argv[split + 1 :])],
        args.compiler,
    )
    return 0
