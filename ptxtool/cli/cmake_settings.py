"""Answer one of the CMake modules' questions, as a CMake script."""

import os
import sys
from pathlib import Path

from ptxtool.cli.config import entry_files
from ptxtool.cli.options import Parser
from ptxtool.cmake import settings
from ptxtool.toolkit.cuda import find_toolkit


def main(argv: list[str]) -> int:
    parser = Parser("cmake-settings", __doc__)
    add = parser.add_argument
    question = parser.add_mutually_exclusive_group(required=True).add_argument
    question("--tools", metavar="DIR", type=Path, help="programs and flags; DIR gets launchers")
    question("--policies", metavar="LIST", help="what these build types mean")
    question("--architectures", metavar="LIST", help="which GPUs this list names")
    question("--offload", metavar="MODEL:CLANG", help="how this compiler does offload LTO")
    add("--host", metavar="PROCESSOR", default="", help="if it is not this machine's")
    add("--policy", metavar="FILE", type=Path)
    parser.add_toolkit_options()
    args = parser.parse_args(argv)
    if args.tools:
        answer = settings.tools(find_toolkit(args.cuda_path), args.tools, args.host)
    elif args.offload:
        from ptxtool.offload import cmake as offload

        model, _, clang = args.offload.partition(":")
        answer = offload.settings(model, Path(clang), find_toolkit(args.cuda_path), entry_files())
    elif args.policies is not None:
        answer = settings.policies(args.policies.split(","), args.policy)
    else:
        answer = settings.architectures(args.architectures, find_toolkit(args.cuda_path))
    sys.stdout.buffer.write(os.fsencode(settings.as_cmake(answer)))
    return 0
