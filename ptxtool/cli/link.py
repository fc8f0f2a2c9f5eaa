"""Link device code. The output's suffix picks its format: .ptx, .cubin, .fatbin, or .bc or .ll for
a merged library. Any other name makes a program for 'ptxtool run'."""

import argparse
import gc
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from ptxtool.cli import linker_flags
from ptxtool.cli.options import Parser, positive, size
from ptxtool.inputs import search
from ptxtool.link.job import (
    IMAGE_FORMATS,
    LIBRARY_FORMATS,
    PARTITION_SIZE,
    PROGRAM,
    Budgets,
    Job,
    Source,
)
from ptxtool.policy import policy_for
from ptxtool.support.errors import UsageError, message, suggestion
from ptxtool.support.files import write_atomically
from ptxtool.target.arch import parse_targets
from ptxtool.toolkit import ptxas_options
from ptxtool.toolkit.cuda import find_toolkit
lazy from ptxtool.driver.depfiles import escaped
lazy from ptxtool.link.driver import link

_FORMATS = (*IMAGE_FORMATS, *LIBRARY_FORMATS)
_POSITIONAL_FLAGS = re.compile(r"-l.*|--?(no-)?whole-archive", re.S)
# The link itself does what these ask of LLVM.
_CONSTRUCTOR_OPTION = re.compile(r"--?nvptx-(emit-init-fini-kernel|lower-global-ctor-dtor)(=\w+)?")


def main(argv: list[str]) -> int:
    # A link keeps nearly all that it makes, and a collection would copy each worker's pages.
    gc.disable()
    args, ordered = parse(argv)
    linked = link(job_for(args, ordered))
    write_atomically(args.output, linked.data)
    if args.depfile:
        _write_depfile(args.depfile, args.output, [*linked.read, *filter(None, [args.policy])])
    gc.freeze()  # nor at exit
    return 0


def _parser() -> Parser:
    parser = Parser("link", __doc__, "%(prog)s INPUT... -o OUTPUT [options]")
    add = parser.add_argument

    def repeated(*names: str, metavar: str, purpose: str, dest: str) -> None:
        add(*names, action="append", default=[], metavar=metavar, help=purpose, dest=dest)

    def flag(name: str, purpose: str) -> None:
        add(name, action="store_true", help=purpose)

    add("-o", dest="output", metavar="OUTPUT", type=Path, required=True)
    add("--format", choices=_FORMATS, help="in place of the output's suffix")
    parser.add_build_options()
    repeated("-L", dest="folders", metavar="DIR", purpose="where -l NAME finds libNAME.a")
    repeated("--export", dest="exports", metavar="SYMBOL", purpose="keep it, under its own name")
    repeated(
        "-u", "--undefined", dest="wanted", metavar="SYMBOL", purpose="take it from an archive"
    )
    repeated("--why", dest="why", metavar="SYMBOL", purpose="say which kernels pull it in, and how")
    repeated("--mllvm", dest="llvm_options", metavar="OPTION", purpose="an option for LLVM")
    repeated("-Xptxas", dest="ptxas_options", metavar="OPTIONS", purpose="as for nvcc")
    purpose = "a program to run ptxas through, such as sccache; repeat it for its arguments"
    repeated("--ptxas-launcher", dest="launcher", metavar="WORD", purpose=purpose)
    flag("--remarks", "say what the optimiser did, with source lines")
    for budget in Budgets._fields:
        unit = "N" if budget == "registers" else "BYTES"
        add(f"--max-{budget}", metavar=unit, type=size, help="fail if a kernel uses more")
    add("-j", dest="workers", metavar="N", type=positive, help="workers; default: the free cores")
    purpose = "IR instructions in a partition; less makes relinks quicker and first links slower"
    add("--partition-size", metavar="N", type=positive, default=PARTITION_SIZE, help=purpose)
    flag("--no-cache", "neither read nor write the link cache")
    add("--save-temps", metavar="DIR", type=Path, help="keep each partition's IR, PTX and cubin")
    add(
        "--time-trace",
        metavar="FILE",
        type=Path,
        nargs="?",
        const=Path(),
        help="write a Chrome trace",
    )
    add("--depfile", metavar="FILE", type=Path, help="list the files read, for Make or Ninja")
    add("--sysroot", metavar="DIR", type=Path, help="your own libc and crt1.o, in place of ours")
    flag("-r", "write a merged library, whatever the output's suffix")
    add("--lto-emit-llvm", dest="r", action="store_true", help="the same")
    flag("-nostartfiles", "add no start-up code")
    flag("-nodefaultlibs", "add no libc")
    flag("-nostdlib", "add neither")
    flag("--suppress-stack-size-warning", "say nothing of recursion")
    flag("--no-prototype-check", "for configure checks, which call functions with made-up types")
    flag("--no-failing-calls", "for configure checks: leave fork() and its kin undefined")
    flag("--no-layout-check", "let kernels take types that the host lays out differently")
    return parser


def options() -> dict[str, bool]:
    """Each option, and whether its value may be the next word."""
    return {name: action.nargs is None for name, action in _parser()._option_string_actions.items()}


def parse(argv: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """The options, and the words whose order matters: inputs, -l and --whole-archive."""
    parser = _parser()
    words = linker_flags.expand(argv)
    # argparse takes time that is quadratic in the number of words, and inputs are most of them.
    options: list[str] = []
    ordered: list[str] = []
    for previous, word in zip(["", *words], words, strict=False):
        action = parser._option_string_actions.get(previous)
        if previous == "-l":
            ordered[-1] += word
        elif _POSITIONAL_FLAGS.fullmatch(word):
            ordered.append(word)
        elif word.startswith("-") or (action and action.nargs != 0):
            options.append(word)
        else:
            ordered.append(word)
    args, unknown = parser.parse_known_args(options)
    if unknown:
        hint = suggestion(unknown[0].partition("=")[0], parser._option_string_actions)
        hint = hint if hint.startswith("did") else "see 'ptxtool link --help'"
        raise UsageError(message(f"unknown option {unknown[0]}", hint))
    if not ordered:
        parser.error("no input files")
    return args, ordered


def job_for(args: argparse.Namespace, ordered: Sequence[str]) -> Job:
    toolkit = find_toolkit(args.cuda_path)._replace(ptxas_launcher=_launcher(args.launcher))
    targets = parse_targets(args.arch, toolkit.architectures)
    suffix = args.output.suffix.lower()[1:]
    output_format = args.format or (suffix if suffix in _FORMATS else PROGRAM)
    if args.r and output_format not in LIBRARY_FORMATS:
        output_format = "bc"
    if len(targets) > 1 and output_format not in ("fatbin", PROGRAM):
        headline = f"a .{output_format} holds one architecture, and --arch names {len(targets)}"
        raise UsageError(message(headline, "write a .fatbin, or link once for each"))
    budgets = Budgets(*(getattr(args, f"max_{budget}") for budget in Budgets._fields))
    if output_format in LIBRARY_FORMATS and budgets != Budgets():
        raise UsageError("a merged library has no machine code yet; put the budget on a module")
    start_files = not (args.nostdlib or args.nostartfiles)
    default_libraries = not (args.nostdlib or args.nodefaultlibs)
    sources = list(_sources(args, ordered, default_libraries))
    if args.sysroot and output_format not in LIBRARY_FORMATS:
        names = ["crt1.o"] * (start_files and output_format == PROGRAM)
        names += ["libc++.a", "libc++abi.a", "libc.a", "libm.a"] * default_libraries
        found = (search.find_file([name], search.sysroot_folders(args.sysroot)) for name in names)
        sources += [Source(path) for path in found if path]
    trace = Path(f"{args.output}.trace.json") if args.time_trace == Path() else args.time_trace
    llvm_options = [each for each in args.llvm_options if not _CONSTRUCTOR_OPTION.fullmatch(each)]
    for_ptxas = [word for each in args.ptxas_options for word in each.split(",")]
    return Job(
        tuple(sources),
        args.output,
        output_format,
        targets,
        policy_for(args.build_type, args.policy),
        toolkit,
        exports=tuple(args.exports),
        wanted=tuple(args.wanted),
        start_files=start_files and not args.sysroot,
        default_libraries=default_libraries and not args.sysroot,
        failing_calls=not args.no_failing_calls,
        check_prototypes=not args.no_prototype_check,
        check_layout=not args.no_layout_check,
        constructor_kernels=any(
            re.fullmatch(r"--?nvptx-emit-init-fini-kernel(=1|=true)?", each)
            for each in args.llvm_options
        ),
        stack_size_warning=not args.suppress_stack_size_warning,
        llvm_options=tuple(llvm_options),
        ptxas_options=tuple(ptxas_options.as_words(ptxas_options.parse(for_ptxas))),
        budgets=budgets,
        remarks=args.remarks,
        why=tuple(args.why),
        partition_size=args.partition_size,
        workers=args.workers,
        use_cache=not args.no_cache,
        save_temps=args.save_temps,
        time_trace=trace,
    )


def within_a_host_link(
    options: Sequence[str], folders: Sequence[Path] = ()
) -> tuple[argparse.Namespace, Job]:
    """The inputs and the output are yet to come, so words that name none hold their places."""
    args, ordered = parse([*options, "-o", "a.out", "--format=fatbin", "--no-whole-archive"])
    args.folders += [*folders, *find_toolkit(args.cuda_path).library_folders]
    return args, job_for(args, ordered)._replace(start_files=False, offload=True)


def _launcher(given: Sequence[str]) -> tuple[str, ...]:
    words = given or [*filter(None, [os.environ.get("PTXTOOL_PTXAS_LAUNCHER")])]
    if not words:
        return ()
    if not (program := shutil.which(words[0])):
        raise UsageError(f"the launcher for ptxas is '{words[0]}', and there is no such program")
    return os.path.abspath(program), *words[1:]  # workers have folders of their own


def _sources(args: argparse.Namespace, ordered: Sequence[str], defaults: bool) -> Iterator[Source]:
    folders = [Path(folder) for folder in args.folders]
    folders += search.sysroot_folders(args.sysroot) if args.sysroot else []
    whole = False
    for word in ordered:
        if word.startswith("-l"):
            if path := search.find_library(word[2:], folders, has_defaults=defaults):
                yield Source(path, whole)
        elif word.startswith("-"):
            whole = "no-" not in word
        else:
            yield Source(Path(word), whole)


def _write_depfile(path: Path, output: Path, inputs: Sequence[Path]) -> None:
    files = (escaped(str(file.absolute())) for file in inputs)
    rule = " \\\n  ".join([f"{escaped(str(output))}:", *files])
    write_atomically(path, os.fsencode(f"{rule}\n"))
