"""`ptxtool link` for a device target in a host project.

CMake starts every executable's link flags with the host's (CMAKE_EXE_LINKER_FLAGS, LDFLAGS), and
no target can opt out. So the target's own flags start with a marker, and what precedes it is left.
"""

from ptxtool.cli import link
from ptxtool.errors import UsageError

MARKER = "--end-of-host-flags"


def main(argv: list[str]) -> int:
    if MARKER not in argv:
        raise UsageError(f"cmake-link needs {MARKER}; the target's LINK_FLAGS have lost it")
    return link.main(argv[argv.index(MARKER) + 1 :])
