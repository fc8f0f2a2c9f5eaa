"""Give PTX the oldest version that it needs, since a driver refuses one newer than its own."""

import re
from collections.abc import Callable

from ptxtool.target import drivers
from ptxtool.target.arch import Arch
from ptxtool.toolkit.nvidia import Output

_NAMED = re.compile(r"requires PTX ISA \.?version (\d+)\.(\d)")
# Most code that needs more than its architecture does has one of these, which spares an attempt.
_SURE_SIGNS = {".noreturn": 64, "\talloca.": 73}


def at_oldest_version(ptx: str, arch: Arch, ptxas: Callable[[str], Output]) -> tuple[str, Output]:
    """ptxas is the judge. If it refuses a version and names no later one, the PTX keeps its own."""
    own = drivers.ptx_version(ptx)
    version = max([drivers.first_ptx(arch), *(v for sign, v in _SURE_SIGNS.items() if sign in ptx)])
    while version < own:
        older = drivers.with_ptx_version(ptx, version)
        if (made := ptxas(older)).data is not None:
            return older, made
        named = max((int(major + minor) for major, minor in _NAMED.findall(made.log)), default=0)
        version = named if named > version else own
    return ptx, ptxas(ptx)
