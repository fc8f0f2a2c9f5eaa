"""All that a link is asked to do."""

from pathlib import Path
from typing import NamedTuple

from ptxtool.policy import Policy
from ptxtool.target.arch import Target
from ptxtool.toolkit.cuda import Toolkit

IMAGE_FORMATS = ("ptx", "cubin", "fatbin")
LIBRARY_FORMATS = ("bc", "ll")
PROGRAM = "program"  # a fatbin that has to have start-up code
PARTITION_SIZE = 2000  # in IR instructions


class Source(NamedTuple):
    path: Path
    whole: bool = False  # of an archive: link every member, needed or not


class Budgets(NamedTuple):
    """The most that any one kernel may use. All but registers are in bytes."""

    registers: int | None = None
    spills: int | None = None
    stack: int | None = None
    shared: int | None = None


class Job(NamedTuple):
    sources: tuple[Source, ...]
    output: Path
    format: str
    targets: tuple[Target, ...]  # none: the newest that the inputs name
    policy: Policy
    toolkit: Toolkit
    exports: tuple[str, ...] = ()
    wanted: tuple[str, ...] = ()  # -u: taken from archives and kept, if defined
    registered: tuple[str, ...] | None = None  # what a host looks up; None: all that inputs list
    start_files: bool = True
    default_libraries: bool = True
    failing_calls: bool = True  # a program may mention fork() and its kin
    offload: bool = False  # part of a host program: may be empty, and malloc is the driver's
    registers_managed: bool = False  # the host code of that program can reach __managed__ variables
    compression: tuple[str, ...] = ()  # fatbinary's options
    ptx_after_cubin: bool = False  # for the emulator, where a loader takes no fatbin
    check_prototypes: bool = True
    check_layout: bool = True
    constructor_kernels: bool = False  # the loader launches nvptx$device$init and $fini
    stack_size_warning: bool = True
    llvm_options: tuple[str, ...] = ()
    ptxas_options: tuple[str, ...] = ()
    budgets: Budgets = Budgets()
    remarks: bool = False
    why: tuple[str, ...] = ()
    partition_size: int = PARTITION_SIZE
    workers: int | None = None
    use_cache: bool = True
    save_temps: Path | None = None
    time_trace: Path | None = None
