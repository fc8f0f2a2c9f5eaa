"""usage: ptxtool-nvcc [options] FILE...

Compiles and links CUDA C++ through LLVM, with nvcc's command line. It takes all of nvcc's options,
which NVIDIA's manual describes, and two of its own:

  -Xptxtool OPTION         an option of 'ptxtool link', such as --max-stack=0 or --build-type=Debug
  --front-end=clang|nvcc   compile with only that one; by default, nvcc gets what clang cannot do
"""

import gc
import sys

from ptxtool.cli import link
from ptxtool.driver.nvcc import answers, phases, settings
from ptxtool.driver.nvcc.command_line import CommandLine
from ptxtool.toolkit.cuda import find_toolkit


def main(argv: list[str]) -> int:
    gc.disable()  # as for any link
    command = CommandLine(argv)
    args, job = link.within_a_host_link(settings.link_options(command))
    toolkit = find_toolkit(args.cuda_path)
    if command.has("--help", "--version"):
        sys.stdout.write(__doc__ if command.has("--help") else answers.version(toolkit))
        return 0
    if command.has("--list-gpu-code", "--list-gpu-arch"):
        kind = "sm" if command.has("--list-gpu-code") else "compute"
        names = (f"{kind}_{each.number}" for each in toolkit.architectures if not each.suffix)
        print(*names, sep="\n")
        return 0
    job = job._replace(compression=settings.compression(command))
    status = phases.carry_out(command, job, args.policy)
    gc.freeze()
    return status
