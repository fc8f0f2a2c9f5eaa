"""The command line. Each command is a module here that parses, calls and prints."""

import signal
import sys
from importlib import import_module

from ptxtool import __version__
from ptxtool.support.errors import InternalError, ToolError, UsageError, message, suggestion

COMMANDS = {
    "compile": "compile C, C++, CUDA C++ or LLVM IR to bitcode",
    "link": "link bitcode to PTX, a cubin, a fatbin, a program or a merged library",
    "run": "run a device program or a CUDA host program, on a GPU or on the CPU",
    "inspect": "show what an object, archive or image holds",
    "nvcc": "compile and link as nvcc does; ptxtool-nvcc is the same",
    "compile-commands": "turn a compilation database into one for clangd",
    "config": "print paths and flags for build systems",
    "doctor": "check the installation",
}
# Called by our CMake modules and by clang, not by people.
_PLUMBING = (
    "cmake-compile",
    "cmake-link",
    "cmake-offload",
    "cmake-settings",
    "cmake-stack",
    "offload-link",
    "resident",
)
# The steps of a build, which a helper process carries out.
BUILDING = ("compile", "link", "nvcc", "cmake-compile", "cmake-link", "cmake-offload")
_RUNS_A_PROGRAM = {"-run", "--run"}  # which may want the terminal


def main(argv: list[str] | None = None, *, is_helper: bool = False) -> int:
    # Unwinding lets a terminated command stop its workers and remove its scratch files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        argv = sys.argv[1:] if argv is None else argv
        if not is_helper and argv and argv[0] in BUILDING and _RUNS_A_PROGRAM.isdisjoint(argv):
            from ptxtool.resident.client import status_from_helper

            if (status := status_from_helper(argv)) is not None:
                return status
        return _dispatch(argv)
    except ToolError as error:
        for problem in error.args:
            print(f"ptxtool: error: {problem}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"ptxtool: error: {where}{error.strerror or error}", file=sys.stderr)
        return 1
    except Exception:
        import traceback

        traceback.print_exc()
        print("ptxtool: error: this is a bug in ptxtool; please report it", file=sys.stderr)
        return InternalError.status


def nvcc() -> int:
    return main(["nvcc", *sys.argv[1:]])


def nvcc12() -> int:
    """A build system asks its compiler for the version with no flags, so this is another name."""
    return main(["nvcc", "-Xptxtool=--cuda-version=12", *sys.argv[1:]])


def _dispatch(argv: list[str]) -> int:
    if len(argv) == 2 and argv[0] == "help":
        argv = [argv[1], "--help"]
    if not argv or argv[0] in ("-h", "--help", "help"):
        rows = "".join(f"\n  {name:18}{purpose}" for name, purpose in COMMANDS.items())
        usage = f"usage: ptxtool COMMAND [--help] ...\n{rows}"
        print(usage, file=sys.stdout if argv else sys.stderr)
        return 0 if argv else UsageError.status
    if argv[0] == "--version":
        print(f"ptxtool {__version__}")
        return 0
    if argv[0] not in (*COMMANDS, *_PLUMBING):
        raise UsageError(message(f"unknown command '{argv[0]}'", suggestion(argv[0], COMMANDS)))
    status: int = import_module(f"{__name__}.{argv[0].replace('-', '_')}").main(argv[1:])
    return status
