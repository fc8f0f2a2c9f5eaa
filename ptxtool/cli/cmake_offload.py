"""A launcher for pyptx_enable_offload_lto, in front of a command for the host's compiler.

cmake-offload compile CLANG -- COMMAND...
cmake-offload link FOLDER -- COMMAND...
"""

import gc
from pathlib import Path

from ptxtool.cli import link
from ptxtool.cmake import offload
from ptxtool.driver.dialects.response_files import opened


def main(argv: list[str]) -> int:
    gc.disable()  # as for any link
    step, place, _, *words = argv
    options, command = offload.without_device_options(opened(words))
    job = link.within_a_host_link(options)[1]
    if step == "link":
        return offload.link(command, options, job, Path(place))
    offload.compile_source(command, job, clang=place)
    return 0
