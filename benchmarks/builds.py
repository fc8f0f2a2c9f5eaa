"""A project's sources in a folder, with a Ninja file from CMake or one for a peer."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import library_sources
from commands import CORES, CUDA, Outcome, run

from ptxtool.driver.headers.folders import WITHOUT_CURAND
from ptxtool.formats.cubin import read_cubin
from ptxtool.formats.elf import Elf
from ptxtool.support.files import package_folders

CLANG = "clang++-22"
_START = "cmake_minimum_required(VERSION 3.25)\nproject(benchmark {})\n"
_CUTLASS = [f"-I{each}/source/include" for each in package_folders("cutlass_library")]
_NVCC = f"nvcc -w -std=c++17 -lineinfo {shlex.join(_CUTLASS)}"
_CLANG_CUDA = (
    f"{CLANG} -w -O3 -gline-directives-only --cuda-path={CUDA} --offload-arch=sm_80 -fgpu-rdc"
    f" -isystem {CUDA}/include/cccl {WITHOUT_CURAND} {shlex.join(_CUTLASS)}"
)
# Stock clang crashes on sha256crypt without these.
_MENDS = (
    "-mllvm -disable-separate-const-offset-from-gep -mllvm -debug-counter=slsr-counter=1000000000"
)


class Build:
    def __init__(self, folder: Path, files: dict[str, str]) -> None:
        self.folder, self.name = folder, folder.name
        self.sources = [name for name in files if name.endswith((".cu", ".cpp", ".c"))]
        self.cache = folder / "cache"  # and the helper's socket, so that both go together
        self.env = {"PTXTOOL_CACHE_DIR": str(self.cache), "XDG_RUNTIME_DIR": str(self.cache)}
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)

    def run(self, *command: str | Path) -> Outcome:
        self.cache.mkdir(exist_ok=True)
        return run(command, self.folder, self.env)

    def make(self) -> Outcome:
        return self.run("ninja", f"-j{CORES}")

    def peak_megabytes(self) -> float:
        """With no helper, since only a command's own children are counted."""
        return self.run("env", "PTXTOOL_NO_HELPER=1", "ninja", f"-j{CORES}").megabytes

    def configure(self, lists: str, *options: str) -> None:
        (self.folder / "CMakeLists.txt").write_text(lists)
        self.run("cmake", ".", "-GNinja", "-DCMAKE_BUILD_TYPE=Release", *options)

    def write_ninja(
        self, compile_: str, link: str, outputs: Mapping[str, Sequence[str]] = {}
    ) -> None:
        lines = [
            f"rule compile\n  command = {compile_} $in -o $out",
            f"rule link\n  command = {link} -o $out",
        ]
        lines += [f"build {name}.o: compile {name}" for name in self.sources]
        for output, sources in (outputs or {"result": self.sources}).items():
            lines.append(f"build {output}: link {' '.join(f'{name}.o' for name in sources)}")
        (self.folder / "build.ninja").write_text("\n".join([*lines, ""]))

    def code(self) -> dict[str, int]:
        cubins = self._cubins()
        kernels = [kernel for each in cubins for kernel in read_cubin(each, self.name).kernels]
        sections = (section for each in cubins for section in Elf(each).sections.items())
        size = sum(each.size for name, each in sections if name.startswith(".text."))
        return {
            "instructions": size // 16,
            "kernels' registers": sum(each.registers or 0 for each in kernels),
            "bytes of spills": sum(each.spills or 0 for each in kernels),
        }

    def _cubins(self) -> list[bytes]:
        (result,) = self.folder.glob("result*")
        if result.read_bytes()[18:20] == (190).to_bytes(2, "little"):
            return [result.read_bytes()]
        self.run("cuobjdump", "-xelf", "all", result)
        return [each.read_bytes() for each in self.folder.glob("*.cubin")]

    def with_libnvvm(self) -> str:
        """The wheel's has another name than nvlink looks for."""
        (self.folder / "nvvm/lib64").mkdir(parents=True)
        (self.folder / "nvvm/lib64/libnvvm.so").symlink_to(CUDA / "lib" / "libnvvm.so.4")
        return "-nvvmpath=nvvm"


def _with_clang(root: Path, files: dict[str, str]) -> list[Build]:
    return [Build(root / "clang", files)] if shutil.which(CLANG) else []


def of_module(root: Path, files: dict[str, str]) -> list[Build]:
    """Ours first, then the peer whose code is the yardstick, then any others. None compiles the
    host's side."""
    ours, lto, plain = (Build(root / name, files) for name in ("PyPTX", "nvcc LTO", "nvcc"))
    module = f"pyptx_add_module(result {' '.join(ours.sources)} ARCHITECTURES 80 FORMAT cubin)"
    ours.configure(f"{_START.format('NONE')}find_package(PyPTX REQUIRED)\n{module}")
    nvcc, link = (
        f"{_NVCC} -rdc=true -fatbin -gencode arch=compute_80,code=",
        "nvlink -arch=sm_80 -lineinfo",
    )
    # nvlink goes by a file's suffix.
    renamed = "for f in $in; do ln -f $$f $$f.{0}; done; {1} $$(printf '%s.{0} ' $in)"
    lto_link = f"{link} -dlto --split-compile={CORES} {lto.with_libnvvm()}"
    lto.write_ninja(f"{nvcc}lto_80", renamed.format("fatbin", lto_link))
    plain.write_ninja(f"{nvcc}sm_80", renamed.format("fatbin", link))
    for clang in (others := _with_clang(root, files)):
        clang.write_ninja(f"{_CLANG_CUDA} --cuda-device-only -c", renamed.format("cubin", link))
    return [ours, lto, plain, *others]


def of_application(root: Path, files: dict[str, str]) -> list[Build]:
    """One CMake project, with another compiler."""
    made = [Build(root / name, files) for name in ("PyPTX", "nvcc")]
    lists = f"{_START.format('CUDA')}add_executable(result {' '.join(made[0].sources)})"
    for build, compiler in zip(made, ("ptxtool-nvcc", CUDA / "bin" / "nvcc"), strict=True):
        own = f"-DCMAKE_CUDA_COMPILER={compiler}", f"-DCMAKE_CUDA_FLAGS=-L{CUDA}/lib"
        build.configure(lists, *own, "-DCMAKE_CUDA_ARCHITECTURES=80")
    return made


def of_library(root: Path, files: dict[str, str]) -> list[Build]:
    """Stock clang's LTO crashes on it, so the peer compiles each file to a cubin."""
    ours, plain = Build(root / "PyPTX", files), Build(root / "clang", files)
    library = [name for name in files if name.startswith("lib")]
    tests = [name for name in files if name not in library]
    programs = dict(zip(["result", *(name[:-2] for name in tests[1:])], tests, strict=True))
    lists = _START.format("C") + f"add_compile_options({' '.join(library_sources.FLAGS)})\n"
    lists += f"add_library(crypt {' '.join(library)})\nlink_libraries(crypt -nostdlib)\n"
    lists += "".join(f"add_executable({name} {source})\n" for name, source in programs.items())
    toolchain = ours.run("ptxtool", "config", "--toolchain-file").output.strip()
    ours.configure(lists, "--toolchain", toolchain, "-DPyPTX_ARCHITECTURES=80")
    stock = f"clang-22 --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-path={CUDA} -O3 -gline-directives-only -w"
    compile_, link = f"{stock} {shlex.join(library_sources.FLAGS)} -c", f"{stock} -nostdlib $in"
    outputs = {name: [source, *library] for name, source in programs.items()}
    plain.write_ninja(f"{compile_} {_MENDS}", link, outputs)
    return [ours, plain]
