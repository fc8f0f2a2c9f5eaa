"""Time ptxtool's link beside stock clang-22's and nvlink's, on two cores, and print the table.

Needs Debian's clang-22 and clang-tools-22, and the project's test extra. Every figure is a ratio of
medians, from runs that take turns so that noise hits each side alike.
"""

import argparse
import compileall
import itertools
import os
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import programs

import ptxtool
from ptxtool.formats import container
from ptxtool.toolkit.cuda import find_toolkit

CUDA = find_toolkit().root
PTXTOOL = Path(sysconfig.get_path("scripts"), "ptxtool")
CLANG = ["clang-22", "--target=nvptx64-nvidia-cuda", "-O3", "-gline-directives-only", "-flto"]
CLANG += ["-nogpulib", f"--cuda-path={CUDA}"]
Command = Sequence[str | Path]
Row = tuple[str, str, str, str, str]


def run(command: Command, folder: Path | None = None) -> str:
    env = {**os.environ, "PATH": f"{CUDA / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_all(commands: Sequence[Command], folder: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: run(command, folder), commands))


class Program:
    """Sources in a folder, and the commands that link them."""

    def __init__(self, root: Path, name: str, write: Callable[[Path], object]) -> None:
        self.folder = root / name
        self.folder.mkdir()
        write(self.folder)
        self.sources = sorted(p.name for p in self.folder.iterdir() if p.suffix in (".c", ".cpp"))
        self.inputs = self.compile(80, self.sources)

    def compile(self, arch: int, sources: Sequence[str]) -> list[str]:
        flags = [f"-march=sm_{arch}", "-fno-rtti", "-fno-exceptions", "-c"]
        run_all([[*CLANG, *flags, s, "-o", f"{s}.{arch}.o"] for s in sources], self.folder)
        return [f"{source}.{arch}.o" for source in sources]

    def stock(self, arch: int = 80) -> Command:
        inputs = [name.replace(".80.o", f".{arch}.o") for name in self.inputs]
        return [*CLANG, f"-march=sm_{arch}", *inputs, "-o", "stock.cubin"]

    def ours(self, *flags: str) -> Command:
        return [PTXTOOL, "link", *self.inputs, "--arch=80", "-o", "ours.cubin", *flags]

    def nvlink(self) -> Command:
        nvcc = [CUDA / "bin" / "nvcc", "-x", "cu", "-arch=sm_80", "-dlto", "-dc", "-lineinfo"]
        run_all([[*nvcc, s, "-o", f"{s}.lto.o"] for s in self.sources], self.folder)
        (self.folder / "nvvm/lib64").mkdir(parents=True)
        (self.folder / "nvvm/lib64/libnvvm.so").symlink_to(CUDA / "lib" / "libnvvm.so.4")
        flags = ["-arch=sm_80", "-dlto", "--split-compile=2", "-nvvmpath=nvvm", f"-L{CUDA / 'lib'}"]
        inputs = [f"{source}.lto.o" for source in self.sources]
        return [CUDA / "bin" / "nvlink", *flags, *inputs, "-lcudadevrt", "-o", "nvlink.cubin"]

    def seconds(self, *commands: Command) -> float:
        start = time.perf_counter()
        for command in commands:
            run(command, self.folder)
        return time.perf_counter() - start

    def medians(self, runs: int, *commands: Command) -> list[float]:
        rounds = [[self.seconds(command) for command in commands] for _ in range(runs)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def relink_seconds(self, runs: int, old: str, new: str) -> float:
        """Each run edits another kernel. The result has to be what a fresh link gives."""
        run(self.ours(), self.folder)
        times = []
        for source in [name for name in self.sources if name.startswith("k")][:runs]:
            path = self.folder / source
            path.write_text(path.read_text().replace(old, new, 1))
            self.compile(80, [source])
            times.append(self.seconds(self.ours()))
        relinked = (self.folder / "ours.cubin").read_bytes()
        run(self.ours("--no-cache"), self.folder)
        if relinked != (self.folder / "ours.cubin").read_bytes():
            sys.exit("a relink and a fresh link gave different bytes")
        return statistics.median(times)

    def peak_megabytes(self, command: Command) -> float:
        """Of the whole process tree, with shared pages counted once."""
        env = {**os.environ, "PATH": f"{CUDA / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        peak, process = 0, subprocess.Popen(command, cwd=self.folder, env=env)
        while process.poll() is None:
            peak = max(peak, tree_kilobytes(process.pid))
            time.sleep(0.02)
        return peak / 1024

    def code(self, name: str) -> tuple[int, int, int]:
        """SASS instructions, registers summed over kernels, and accesses to the stack."""
        dump = [CUDA / "bin" / "cuobjdump", self.folder / name]
        sass = re.findall(r"^\s+/\*[0-9a-f]{4,}\*/(.*)", run([*dump, "-sass"]), re.M)
        registers = map(int, re.findall(r"REG:(\d+)", run([*dump, "-res-usage"])))
        return len(sass), sum(registers), sum(" STL" in s or " LDL" in s for s in sass)


def tree_kilobytes(pid: int) -> int:
    try:
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        lists = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        children = [int(child) for text in lists for child in text.split()]
    except OSError:
        return 0
    return (int(own[1]) if own else 0) + sum(map(tree_kilobytes, children))


def row(what: str, ours: float, peer: float, target: float | None, unit: str = "s") -> Row:
    digits = 2 if unit == "s" else 0
    ratio = f"{ours / peer:.3f}" if peer else "-"
    verdict = "" if target is None else f"{target} {'met' if ours <= target * peer else 'missed'}"
    return what, f"{ours:.{digits}f} {unit}", f"{peer:.{digits}f} {unit}", ratio, verdict


def code_rows(what: str, program: Program, *targets: float | None) -> Iterator[Row]:
    names = ("SASS instructions", "registers", "stack accesses")
    figures = program.code("ours.cubin"), program.code("stock.cubin")
    for name, ours, stock, target in zip(names, *figures, targets, strict=False):
        yield row(f"{what}, {name}", ours, stock, target, "")


def workload(root: Path, name: str, *arguments: str) -> Program:
    script = Path(__file__).with_name("workload.py")
    return Program(root, name, lambda folder: run([sys.executable, script, folder, *arguments]))


def kernels_32(root: Path, runs: int) -> Iterator[Row]:
    p = workload(root, "32")
    ours, stock, nvlink = p.medians(runs, p.ours("--no-cache"), p.stock(), p.nvlink())
    yield row("32 kernels, no cache", ours, stock, 0.55)
    yield row("32 kernels, no cache, beside nvlink -dlto", ours, nvlink, 0.9)
    yield from code_rows("32 kernels", p, 1.05, 1.1, 1)
    yield row("32 kernels, one edited", p.relink_seconds(runs, "x < 0", "x < 1"), stock, 0.15)


def kernels_320(root: Path, runs: int) -> Iterator[Row]:
    p = workload(root, "320", "--kernels=320")
    ours, stock = p.medians(min(runs, 3), p.ours("--no-cache"), p.stock())
    yield row("320 kernels, no cache", ours, stock, 0.55)
    memory = p.peak_megabytes(p.ours("--no-cache")), p.peak_megabytes(p.stock())
    yield row("320 kernels, peak memory", *memory, 2, "MiB")
    yield row("320 kernels, one edited", p.relink_seconds(runs, "x < 0", "x < 1"), stock, 0.04)


def hub(root: Path, runs: int) -> Iterator[Row]:
    p = workload(root, "hub", "--shape=hub")
    yield row("hub, no cache", *p.medians(runs, p.ours("--no-cache"), p.stock()), 1)
    yield from code_rows("hub", p, 1.25)


def fatbin(root: Path, runs: int) -> Iterator[Row]:
    p, architectures = workload(root, "fatbin"), (80, 86, 90)
    for arch in architectures[1:]:
        p.compile(arch, p.sources)
    for source in p.sources:  # as `ptxtool compile --arch '80;86;90'` packs them
        images = [
            container.OffloadImage(
                (p.folder / f"{source}.{a}.o").read_bytes(), "nvptx64", f"sm_{a}"
            )
            for a in architectures
        ]
        (p.folder / f"{source}.fat").write_bytes(container.pack(images))
    inputs = [f"{source}.fat" for source in p.sources]
    link = [PTXTOOL, "link", *inputs, "--arch=80;86;90", "--no-cache", "-o", "ours.fatbin"]
    ours, *stock = p.medians(runs, link, *map(p.stock, architectures))
    yield row("fatbin of three architectures, no cache", ours, sum(stock), 0.45)


def one_line(root: Path, runs: int) -> Iterator[Row]:
    p = Program(root, "line", programs.one_line)
    yield row("one-line kernel, no cache", *p.medians(4 * runs, p.ours("--no-cache"), p.stock()), 3)


def templates(root: Path, runs: int) -> Iterator[Row]:
    p = Program(root, "templates", programs.templates)
    ours, stock = p.medians(runs, p.ours("--no-cache"), p.stock())
    yield row("C++ templates, no cache", ours, stock, None)
    yield from code_rows("C++ templates", p, None, None, None)
    yield row("C++ templates, one edited", p.relink_seconds(runs, "m[i]", "m[0]"), stock, None)


def archive(root: Path, runs: int) -> Iterator[Row]:
    p = Program(root, "archive", programs.library)
    run([sys.executable, "-m", "ziglang", "ar", "rcs", "libc.a", *p.inputs[:-1]], p.folder)
    p.inputs = [p.inputs[-1], "libc.a"]
    run(p.ours(), p.folder)
    ours, cached, stock = p.medians(runs, p.ours("--no-cache"), p.ours(), p.stock())
    yield row("archive of 1,000 members, no cache", ours, stock, None)
    yield row("archive of 1,000 members, cached", cached, stock, None)
    yield from code_rows("archive of 1,000 members", p, None)


def main() -> None:
    suites = (kernels_32, kernels_320, hub, fatbin, one_line, templates, archive)
    by_name = {suite.__name__: suite for suite in suites}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"default: all of {', '.join(by_name)}")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    compileall.compile_dir(ptxtool.__path__[0], quiet=1)  # as pip does, unless it is editable
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PTXTOOL_CACHE_DIR"] = f"{scratch}/cache"
        rows = (
            r for name in args.suites or by_name for r in by_name[name](Path(scratch), args.runs)
        )
        head = [("link", "ptxtool", "peer", "ratio", "target"), ("---",) * 5]
        for cells in itertools.chain(head, rows):
            print(f"| {' | '.join(cell.strip() for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
