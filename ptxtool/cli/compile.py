"""Compile C, C++, CUDA C++ or LLVM IR to bitcode. Flags after -- go to clang."""

from pathlib import Path

from ptxtool.arch import parse_targets
from ptxtool.cli.options import Parser
from ptxtool.compile import compile_source
from ptxtool.policy import policy_for
from ptxtool.toolkit.cuda import find_toolkit


def main(argv: list[str]) -> int:
    parser = Parser("compile", __doc__, "%(prog)s SOURCE -o OBJECT [options] [-- CLANG_FLAGS]")
    parser.add_argument("source", metavar="SOURCE", type=Path)
    parser.add_argument("-o", dest="output", metavar="OBJECT", type=Path, required=True)
    parser.add_build_options()
    split = argv.index("--") if "--" in argv else len(argv)
    args, unknown = parser.parse_known_args(argv[:split])
    if unknown:
        parser.error(f"unknown arguments: {' '.join(unknown)}; flags for clang go after --")
    toolkit = find_toolkit(args.cuda_path)
    compile_source(
        args.source,
        args.output,
        [target.arch for target in parse_targets(args.arch, toolkit.architectures)],
        policy_for(args.build_type, args.policy),
        toolkit,
        argv[split + 1 :],
    )
    return 0
