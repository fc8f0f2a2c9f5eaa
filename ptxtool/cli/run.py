"""Run a device program, or a host program that uses CUDA, on a GPU or on the CPU. Exit with its
status."""

import argparse
import os
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from ptxtool.cli.options import Parser, positive, size
from ptxtool.cudahost import program as host
from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Geometry, Limits, checks_races
from ptxtool.run.choice import DEVICES, open_device
from ptxtool.run.program import run_program
from ptxtool.support.errors import UsageError
from ptxtool.target.arch import Arch
from ptxtool.target.gpus import CudaDriver, installed_architectures

_HOSTS_HEAP = 8 << 20  # the driver's default


def main(argv: list[str]) -> int:
    parser = Parser("run", __doc__, "%(prog)s [options] PROGRAM [ARG...]")
    add = parser.add_argument
    add("--device", type=str.lower, choices=DEVICES, default="auto", help="auto prefers a GPU")
    for name, purpose in ("blocks", "blocks that run main()"), ("threads", "threads in each block"):
        add(f"--{name}", f"--{name}-x", metavar="N", type=positive, default=1, help=purpose)
        for axis in "yz":
            add(f"--{name}-{axis}", metavar="N", type=positive, default=1, help=f"and along {axis}")
    add("--stack-size", metavar="BYTES", type=_size, help="each thread's stack, such as 128K")
    add("--heap-size", metavar="BYTES", type=_size, help="for malloc in device code")
    add(
        "--arch",
        metavar="N",
        type=_architecture,
        default=0,
        help="the GPU that a host program sees",
    )
    add("--no-race-check", action="store_true", help="let the emulator pass data races")
    add("--print-resource-usage", action="store_true", help="list what each kernel uses first")
    add("--quiet", action="store_true", help="do not say which device was chosen")
    add(
        "command",
        metavar="PROGRAM [ARG...]",
        nargs=argparse.REMAINDER,
        help="an image, or any executable",
    )
    args = parser.parse_args(argv)
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        parser.error("no program to run")
    grid = args.blocks, args.blocks_y, args.blocks_z
    geometry = Geometry(grid, (args.threads, args.threads_y, args.threads_z)).checked()
    is_alone = geometry == Geometry()
    if path := host.find(command[0]):
        if not is_alone:
            raise UsageError(
                f"{command[0]} is a host program, which chooses its own blocks and threads"
            )
        _run_host_program(args, path, command)
    if args.arch:
        parser.error("--arch is for a host program; a device program runs as it was linked")
    image = LoadableImage(command[0])
    for kernel in image.figures.values() if args.print_resource_usage else ():
        sizes = f"{kernel.stack} bytes of stack, {kernel.shared} of shared memory"
        print(f"{kernel.name}: {kernel.registers} registers, {sizes}", file=sys.stderr)
    # Python's handlers cannot run while the driver waits for a kernel, and nothing needs tidying.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGPIPE:
        signal.signal(number, signal.SIG_DFL)
    # A lone thread can race only with its own copies.
    can_race = not is_alone or bool(image.ptx and "cp.async" in image.ptx.text)
    limits = _limits(args, Limits().heap_size, can_race)
    with closing(open_device(args.device, image, limits, is_all=True)) as device:
        if args.device == "auto" and not args.quiet:
            print(f"ptxtool: running on the {device.description}", file=sys.stderr, flush=True)
        environment = [os.fsencode(f"{name}={value}") for name, value in os.environ.items()]
        return run_program(device, image, geometry, [*map(os.fsencode, command)], environment)


def _run_host_program(args: argparse.Namespace, path: Path, command: list[str]) -> NoReturn:
    if args.device == "gpu":
        CudaDriver()  # raises if there is none
    has_gpu = args.device == "gpu" or (args.device == "auto" and installed_architectures())
    if args.device == "auto" and not args.quiet:
        print(
            f"ptxtool: running on the {'GPU' if has_gpu else 'CPU (emulated)'}",
            file=sys.stderr,
            flush=True,
        )
    if has_gpu:
        host.run_on_gpu(path, command)
    host.run_emulated(path, command, _limits(args, _HOSTS_HEAP, True), args.arch)


def _limits(args: argparse.Namespace, heap_size: int, can_race: bool) -> Limits:
    is_checked = checks_races(can_race and not args.no_race_check)
    return Limits(args.stack_size, args.heap_size or heap_size, is_checked)


def _architecture(text: str) -> int:
    if not (arch := Arch.named(text if text.startswith("sm_") else f"sm_{text}")):
        raise argparse.ArgumentTypeError(f"'{text}' is not an architecture such as 80")
    return arch.number


def _size(text: str) -> int:
    return positive(str(size(text)))
