"""One launch of a kernel, and the shapes that a GPU refuses."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxtool.errors import InputError, UsageError
from ptxtool.formats.ptx.module import Function
from ptxtool.run.device import MAX_STACK_SIZE, Geometry
from ptxtool.run.emulator.translate.linkage import parameter_offsets

MAX_DYNAMIC_SHARED = 227 << 10  # the most that any GPU gives a block
_DIRECTIVE = re.compile(r"\.(maxntid|reqntid|reqnctapercluster)\s+(\d+(?:\s*,\s*\d+)*)")


class Launch(NamedTuple):
    kernel: Function
    geometry: Geometry
    parameters: bytes
    stack_size: int = MAX_STACK_SIZE
    is_cooperative: bool = False


def packed(kernel: Function, arguments: Sequence[bytes]) -> bytes:
    data = b""
    for offset, argument in zip(parameter_offsets(kernel), arguments, strict=True):
        data = data.ljust(offset, b"\0") + argument
    return data


def check_geometry(kernel: Function, geometry: Geometry) -> None:
    if geometry.shared > MAX_DYNAMIC_SHARED:
        raise UsageError(f"a block has at most {MAX_DYNAMIC_SHARED >> 10} KiB of shared memory")
    for directive, sizes in _DIRECTIVE.findall(kernel.directives):
        extent = (*map(int, sizes.split(",")), 1, 1)[:3]
        if directive == "maxntid" and geometry.threads > math.prod(extent):
            raise UsageError(f"'{kernel.name}' allows at most {math.prod(extent)} threads a block")
        if directive == "reqntid" and geometry.block != extent:
            raise UsageError(f"'{kernel.name}' requires blocks of {extent} threads")
        if directive == "reqnctapercluster" and math.prod(extent) > 1:
            raise InputError(f"'{kernel.name}' needs clusters, which the emulator does not have")
