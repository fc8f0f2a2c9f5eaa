"""One launch of a kernel, and the shapes that a GPU refuses."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxtool.device import occupancy
from ptxtool.device.interface import Geometry, Services
from ptxtool.emulator.abi import MAX_RESIDENT_BLOCKS, MAX_RESIDENT_THREADS
from ptxtool.emulator.translate.linkage import parameter_offsets
from ptxtool.formats.cubin import Kernel
from ptxtool.formats.cubin.stack import MAX_STACK_SIZE
from ptxtool.formats.ptx.module import Function
from ptxtool.support.errors import InputError, UsageError, message

_DIRECTIVE = re.compile(r"\.(maxntid|reqntid|reqnctapercluster)\s+(\d+(?:\s*,\s*\d+)*)")


class Launch(NamedTuple):
    kernel: Function
    geometry: Geometry
    parameters: bytes
    stack_size: int = MAX_STACK_SIZE
    is_cooperative: bool = False
    services: Services | None = None


def packed(kernel: Function, arguments: Sequence[bytes]) -> bytes:
    data = b""
    for offset, argument in zip(parameter_offsets(kernel), arguments, strict=True):
        data = data.ljust(offset, b"\0") + argument
    return data


def check_geometry(kernel: Function, geometry: Geometry) -> None:
    for directive, sizes in _DIRECTIVE.findall(kernel.directives):
        extent = (*map(int, sizes.split(",")), 1, 1)[:3]
        if directive == "maxntid" and geometry.threads > math.prod(extent):
            raise UsageError(f"'{kernel.name}' allows at most {math.prod(extent)} threads a block")
        if directive == "reqntid" and geometry.block != extent:
            raise UsageError(f"'{kernel.name}' requires blocks of {extent} threads")
        if directive == "reqnctapercluster" and math.prod(extent) > 1:
            raise InputError(f"'{kernel.name}' needs clusters, which the emulator does not have")


def check_shared(name: str, architecture: int, static: int, dynamic: int) -> None:
    most = occupancy.shared_on_request(architecture)
    if static > occupancy.DEFAULT_SHARED:
        most, dynamic = occupancy.DEFAULT_SHARED, 0
    if static + dynamic > most:
        headline = (
            f"'{name}' needs {static + dynamic} bytes of shared memory,"
            f" and on sm_{architecture} a block has at most {most}"
        )
        sizes = f"its variables take {static}, and the launch asks for {dynamic} more"
        raise UsageError(message(headline, sizes if dynamic else "more has to be dynamic"))


def check_registers(kernel: Kernel, architecture: int, threads: int) -> None:
    if threads > (most := occupancy.most_threads(kernel, architecture)):
        raise UsageError(
            message(
                f"'{kernel.name}' uses {kernel.registers} registers, so on sm_{architecture}"
                f" a block has at most {most} threads, not {threads}",
                f"launch fewer, or give the kernel __launch_bounds__({threads})",
            )
        )


def check_cooperation(geometry: Geometry) -> None:
    most = min(MAX_RESIDENT_BLOCKS, MAX_RESIDENT_THREADS // geometry.threads)
    if math.prod(geometry.grid) > most:
        raise UsageError(
            f"a cooperative grid has to run all at once, and the emulator holds {most} such blocks"
        )
