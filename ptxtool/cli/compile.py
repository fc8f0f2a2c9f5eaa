"""Compile C, C++, CUDA C++ or LLVM IR to bitcode. Flags after -- go to the compiler, and
may be clang's or nvcc's."""

from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.driver import objects, plan
from ptxtool.driver.dialects import options
from ptxtool.driver.dialects.response_files import opened
from ptxtool.driver.job import COMPILERS
from ptxtool.policy import policy_for
from ptxtool.support.errors import UsageError, message
from ptxtool.support.files import write_atomically
from ptxtool.target.arch import parse_targets
from ptxtool.toolkit.cuda import find_toolkit
lazy from ptxtool.prepare.preparer import assemble


def main(argv: list[str]) -> int:
    parser = Parser("compile", __doc__, "%(prog)s SOURCE -o OBJECT [options] [-- FLAGS]")
    parser.add_argument("source", metavar="SOURCE", type=Path)
    parser.add_argument("-o", dest="output", metavar="OBJECT", type=Path, required=True)
    parser.add_build_options()
    parser.add_argument("--compiler", choices=COMPILERS, default="auto", help="for a .cu file")
    split = argv.index("--") if "--" in argv else len(argv)
    given = list(options.parse(argv[:split]))  # nvcc's flags need no -- before them
    ours = [word for each in given if not each.option for word in each.words]
    nvccs = [word for each in given if each.option for word in each.words]
    args, unknown = parser.parse_known_args(ours)
    if unknown:
        parser.error(f"unknown arguments: {' '.join(unknown)}; flags for the compiler go after --")
    toolkit, policy = find_toolkit(args.cuda_path), policy_for(args.build_type, args.policy)
    gpus = [target.arch for target in parse_targets(args.arch, toolkit.architectures)]
    source, output, flags = args.source, args.output, [*nvccs, *opened(argv[split + 1 :])]
    objects.require_source(source, output)
    if output.suffix.lower() in (".ptx", ".cubin", ".fatbin", ".ll"):
        way_out = f"compile to an object, then run 'ptxtool link OBJECT -o {output}'"
        raise UsageError(message(f"compile writes bitcode, not {output.suffix}", way_out))
    language = plan.language_of(source, flags)
    if args.compiler == "nvcc" and language != "cuda":
        raise UsageError(message(f"{source} is not CUDA C++", "--compiler nvcc is for .cu files"))
    if language:
        job = plan.for_the_device(source, output, language, gpus, policy, toolkit, flags)
        objects.compile_for_the_device(job._replace(compiler=args.compiler))
    else:
        write_atomically(output, assemble(source))
    return 0
