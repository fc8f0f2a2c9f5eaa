"""Build CUDA C++ from source to a cubin, through our CMake functions and with nvcc, and compare.

nvcc compiles the device's code alone and nvlink links it, with and without LTO, from a Ninja file.
Each time is a median of runs that take turns, and stands beside the faster of those two.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cuda_sources

from ptxtool.formats.cubin import read_cubin
from ptxtool.formats.elf import Elf
from ptxtool.toolkit.cuda import find_toolkit

CUDA, SCRIPTS = find_toolkit().root, Path(sysconfig.get_path("scripts"))
CORES = len(os.sched_getaffinity(0))
LISTS = """cmake_minimum_required(VERSION 3.25)
project(kernels NONE)
find_package(PyPTX REQUIRED)
pyptx_add_module(kernels {} ARCHITECTURES 80 FORMAT cubin)
"""
NINJA = """rule compile
  command = {cuda}/bin/nvcc -rdc=true -fatbin -lineinfo -gencode arch=compute_80,code={code} $in -o $out
rule link
  command = {cuda}/bin/nvlink -arch=sm_80 -lineinfo {flags} $in -o $out
build kernels.cubin: link {objects}
"""


class Build:
    """One project's sources, and a folder in which Ninja makes kernels.cubin from them."""

    def __init__(self, folder: Path, files: dict[str, str]) -> None:
        self.folder = folder
        self.sources = [name for name in files if name.endswith(".cu")]
        self.env = {**os.environ, "PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
        self.env["PTXTOOL_CACHE_DIR"] = str(folder / "cache")
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)

    def run(self, *command: str | Path) -> None:
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stdout + done.stderr)

    def with_pyptx(self) -> "Build":
        (self.folder / "CMakeLists.txt").write_text(LISTS.format(" ".join(self.sources)))
        self.run("cmake", ".", "-GNinja", "-DCMAKE_BUILD_TYPE=Release")
        return self

    def with_nvcc(self, *, lto: bool) -> "Build":
        (self.folder / "nvvm/lib64").mkdir(parents=True)
        (self.folder / "nvvm/lib64/libnvvm.so").symlink_to(CUDA / "lib" / "libnvvm.so.4")
        flags = f"-dlto --split-compile={CORES} -nvvmpath=nvvm" if lto else ""
        objects = " ".join(f"{name}.fatbin" for name in self.sources)
        text = NINJA.format(
            cuda=CUDA, code="lto_80" if lto else "sm_80", flags=flags, objects=objects
        )
        text += "".join(f"build {name}.fatbin: compile {name}\n" for name in self.sources)
        (self.folder / "build.ninja").write_text(text)
        return self

    def seconds(self) -> float:
        start = time.perf_counter()
        self.run("ninja", f"-j{CORES}")
        return time.perf_counter() - start

    def change(self, name: str, old: str, new: str) -> None:
        path = self.folder / name
        path.write_text(path.read_text().replace(old, new, 1))

    def code(self) -> dict[str, int]:
        data = (self.folder / "kernels.cubin").read_bytes()
        kernels, sections = read_cubin(data, "kernels.cubin").kernels, Elf(data).sections
        size = sum(each.size for name, each in sections.items() if name.startswith(".text."))
        return {
            "instructions": size // 16,
            "kernels' registers": sum(each.registers or 0 for each in kernels),
            "bytes of spills": sum(each.spills or 0 for each in kernels),
        }


def clean(build: Build, run: int) -> None:
    """With an empty cache, as on a new machine."""
    shutil.rmtree(build.folder / "cache", ignore_errors=True)
    build.run("ninja", "-t", "clean")


def edit(build: Build, run: int) -> None:
    build.change("kernels0.cu", f"{cuda_sources.EDITED}", f"{cuda_sources.EDITED} + {run + 1}")


def insert(build: Build, run: int) -> None:
    build.change("kernels0.cu", "", "// a comment\n")


STEPS: dict[str, Callable[[Build, int], None]] = {
    "clean build": clean,
    "one kernel edited": edit,
    "a line inserted at the top of a file": insert,
}


def rows(root: Path, title: str, files: dict[str, str], runs: int) -> Iterator[tuple[str, ...]]:
    builds = [
        Build(root / "pyptx", files).with_pyptx(),
        Build(root / "plain", files).with_nvcc(lto=False),
        Build(root / "lto", files).with_nvcc(lto=True),
    ]
    for build in builds:
        build.seconds()
    ours, theirs = builds[0].code(), builds[2].code()
    for step, prepare in STEPS.items():
        times = []
        for run in range(runs):
            for build in builds:
                prepare(build, run)
            times.append([build.seconds() for build in builds])
        own, *peers = map(statistics.median, zip(*times, strict=True))
        yield f"{title}: {step}", f"{own:.2f} s", f"{min(peers):.2f} s", f"{own / min(peers):.2f}"
    for figure, own in ours.items():
        ratio = f"{own / theirs[figure]:.2f}" if theirs[figure] else ""
        yield f"{title}: {figure}, to nvcc's LTO", str(own), str(theirs[figure]), ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1, help="times as many kernels")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print("| work | PyPTX | nvcc | ratio |\n|---|---|---|---|")
    for title, project in ("templates", cuda_sources.templates), ("CUB", cuda_sources.cub):
        with tempfile.TemporaryDirectory() as root:
            for row in rows(Path(root), title, project(args.scale), args.runs):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
