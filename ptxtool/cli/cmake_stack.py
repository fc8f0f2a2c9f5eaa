"""Print the stack size that a host has to set for an image's kernels, or 0."""

from pathlib import Path

from ptxtool.cli.options import Parser
from ptxtool.insight.report import stack_to_set


def main(argv: list[str]) -> int:
    parser = Parser("cmake-stack", __doc__)
    parser.add_argument("image", type=Path)
    parser.add_toolkit_options()
    args = parser.parse_args(argv)
    print(stack_to_set(args.image, args.cuda_path))
    return 0
