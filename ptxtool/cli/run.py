"""Run a device program on a GPU or on the CPU, and exit with its status."""

import argparse
import os
import signal
import sys
from contextlib import closing

from ptxtool.cli.options import Parser, positive, size
from ptxtool.run.device import DEVICES, Geometry, Limits, open_device
from ptxtool.run.image import LoadableImage
from ptxtool.run.program import run_program


def main(argv: list[str]) -> int:
    parser = Parser("run", __doc__, "%(prog)s [options] PROGRAM [ARG...]")
    add = parser.add_argument
    add("--device", type=str.lower, choices=DEVICES, default="auto", help="auto prefers a GPU")
    add("--blocks", metavar="N", type=positive, default=1, help="blocks that run main()")
    add("--threads", metavar="N", type=positive, default=1, help="threads in each block")
    add("--stack-size", metavar="BYTES", type=_size, help="each thread's stack, such as 128K")
    add("--heap-size", metavar="BYTES", type=_size, default="256M", help="for malloc (256M)")
    add("--quiet", action="store_true", help="do not say which device was chosen")
    add("command", metavar="PROGRAM [ARG...]", nargs=argparse.REMAINDER, help="PTX or an image")
    args = parser.parse_args(argv)
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        parser.error("no program to run")
    geometry = Geometry((args.blocks, 1, 1), (args.threads, 1, 1)).checked()
    image = LoadableImage(command[0])
    # Python's handlers cannot run while the driver waits for a kernel, and nothing needs tidying.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_DFL)
    with closing(
        open_device(args.device, image, Limits(args.stack_size, args.heap_size))
    ) as device:
        if args.device == "auto" and not args.quiet:
            print(f"ptxtool: running on the {device.description}", file=sys.stderr, flush=True)
        environment = [os.fsencode(f"{name}={value}") for name, value in os.environ.items()]
        return run_program(device, image, geometry, [*map(os.fsencode, command)], environment)


def _size(text: str) -> int:
    return positive(str(size(text)))
