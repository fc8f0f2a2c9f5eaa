"""Answer one of the CMake modules' questions, as a CMake script."""

import os
import sys
from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.cmake import settings
from ptxtool.policy import policy_for
from ptxtool.toolkit.cuda import find_toolkit
lazy from ptxtool.offload import cmake as offload


def main(argv: list[str]) -> int:
    parser = Parser("cmake-settings", __doc__)
    add = parser.add_argument
    question = parser.add_mutually_exclusive_group(required=True).add_argument
    question("--tools", metavar="DIR", type=Path, help="the programs; DIR gets launchers")
    question("--flags", metavar="LANGUAGE", help="ours for a target's sources")
    question("--policies", metavar="LIST", help="what these build types mean")
    question("--architectures", metavar="LIST", help="which GPUs this list names")
    question("--offload", metavar="MODEL:CLANG", help="how this compiler does offload LTO")
    add("--host", metavar="PROCESSOR", default="", help="if it is not this machine's")
    add("--given", metavar="LINES", default="", help="the user's flags, for --flags")
    add("--has-host", action="store_true", help="kernels may share types with a host")
    add("--build-type", metavar="TYPE")
    add("--policy", metavar="FILE", type=Path)
    parser.add_toolkit_options()
    args = parser.parse_args(argv)
    if args.tools:
        answer = settings.tools(find_toolkit(args.cuda_path), args.tools)
    elif args.flags:
        policy, toolkit = policy_for(args.build_type, args.policy), find_toolkit(args.cuda_path)
        given = args.given.split("\n")
        answer = settings.flags(args.flags, policy, toolkit, args.host, given, args.has_host)
    elif args.offload:
        model, _, clang = args.offload.partition(":")
        answer = offload.settings(model, Path(clang), find_toolkit(args.cuda_path))
    elif args.policies is not None:
        answer = settings.policies(args.policies.split(","), args.policy)
    else:
        answer = settings.architectures(args.architectures, find_toolkit(args.cuda_path))
    sys.stdout.buffer.write(os.fsencode(settings.as_cmake(answer)))
    return 0
