"""Which of NVIDIA's drivers an image needs. Versions are numbers: 88 is PTX 8.8, 129 CUDA 12.9."""

import re
from typing import NamedTuple

from ptxtool.target.arch import Arch


class Release(NamedTuple):
    cuda: int
    ptx: int
    driver: int  # 0 if it is newer than this table

    def __str__(self) -> str:
        cuda = f"CUDA {self.cuda // 10}.{self.cuda % 10}"
        return f"r{self.driver} ({cuda})" if self.driver else f"that of {cuda}"


_RELEASES = [
    Release(*row)
    for row in (
        *((100, 63, 410), (101, 64, 418), (102, 65, 440)),
        *((110, 70, 450), (111, 71, 455), (112, 72, 460), (113, 73, 465), (114, 74, 470)),
        *((115, 75, 495), (116, 76, 510), (117, 77, 515), (118, 78, 520)),
        *((120, 80, 525), (121, 81, 530), (122, 82, 535), (123, 83, 545), (124, 84, 550)),
        *((125, 85, 555), (126, 85, 560), (127, 86, 565), (128, 87, 570), (129, 88, 575)),
        *((130, 90, 580), (131, 91, 590)),
    )
]
_FIRST_PTX = {80: 70, 86: 71, 87: 74, 88: 90, 89: 78, 90: 78, 100: 86, 101: 86, 103: 88, 110: 90}
_FIRST_PTX |= {120: 87, 121: 88}
_FIRST_WITH_SUFFIX = {"": 63, "a": 80, "f": 88}
_VERSION = re.compile(r"^\s*\.version\s+((\d+)\.(\d))", re.M)


def of_cuda(version: int) -> Release:
    known = (each for each in _RELEASES if each.cuda == version)
    return next(known, Release(version, version - 40, 0))


def for_ptx(version: int) -> Release:
    """The driver compiles PTX, so it has to be as new."""
    known = (each for each in _RELEASES if each.ptx >= version)
    return next(known, Release(version + 40, version, 0))


def for_cubin(toolkit: int, arch: Arch) -> Release:
    """Any driver of the toolkit's major version loads it, if that knows the GPU."""
    return max(of_cuda(toolkit // 10 * 10), for_ptx(first_ptx(Arch(arch.number))))


def first_ptx(arch: Arch) -> int:
    return max(_FIRST_PTX.get(arch.number, 0), _FIRST_WITH_SUFFIX[arch.suffix])


def ptx_version(ptx: str) -> int:
    found = _VERSION.search(ptx)
    return int(found[2] + found[3]) if found else 0


def with_ptx_version(ptx: str, version: int) -> str:
    found = _VERSION.search(ptx)
    return f"{ptx[: found.start(1)]}{version / 10}{ptx[found.end(1) :]}" if found else ptx
