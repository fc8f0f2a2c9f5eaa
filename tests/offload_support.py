"""Build offload programs with the system's clang, and take the results apart with other tools."""

import re
import shlex
import struct
from functools import cache

from reading import cuobjdump, elf, symbols
from support import CUDA, Project, ptxtool, run, system_tool

from ptxtool.run import Module

# CUDA's own headers take two seconds a file, and most tests need no more of them than this.
PRELUDE = """\
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
struct dim3 { unsigned x, y, z; };
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
"""
CUDART = (f"-L{CUDA / 'lib'}", "-l:libcudart.so.13")


def clang(major, name="clang"):
    packages = f"clang-{major} clang-tools-{major}" + " libomp-19-dev" * (major == 19)
    return system_tool(f"{name}-{major}", packages)


@cache
def flags(step):
    return shlex.split(ptxtool("config", f"--offload-{step}-flags").stdout)


def device(*options):
    return [word for option in options for word in ("-Xoffload-linker", option)]


class Offload(Project):
    def tool(self, *command, **options):
        return run(*command, cwd=self.folder, **options)

    def cuda(self, name, text, *extra, gpus=(80,), headers=False):
        self.write(f"{name}.cu", text if headers else PRELUDE + text)
        options = [*flags("cuda"), *(f"--offload-arch=sm_{gpu}" for gpu in gpus), "-O1", "-fPIC"]
        options += [] if headers else ["-nogpuinc", "-nogpulib"]
        self.tool(clang(22, "clang++"), *options, *extra, "-c", f"{name}.cu", "-o", f"{name}.o")
        return f"{name}.o"

    def host(self, name, text, *extra):
        self.write(f"{name}.c", text)
        self.tool(clang(22), *extra, "-c", f"{name}.c", "-o", f"{name}.o")
        return f"{name}.o"

    def library(self, name, *members, flags="rcs"):
        self.tool(system_tool("llvm-ar-22", "llvm-22"), flags, name, *members)
        return name

    def link_line(self, *words, output="app", **options):
        """What the link printed."""
        command = clang(22, "clang++"), *flags("link"), "-Werror", *words, *CUDART, "-o", output
        done = self.tool(*command, **options)
        assert "Traceback" not in done.stderr
        return done.stderr

    def app(self, *words, output="app"):
        assert self.link_line(*words, output=output) == ""
        return Program(self.folder / output)


class Program:
    """A linked host program."""

    def __init__(self, path):
        self.path, self._elf = path, elf(path)

    def _section(self, *names):
        return next(filter(None, map(self._elf.get_section_by_name, names)), None)

    def entries(self):
        """The names in the host's table, read as the runtime reads them."""
        table = self._section("llvm_offload_entries", "omp_offloading_entries")
        size, name_at = (56, 24) if table.name.startswith("llvm") else (32, 8)
        relocations = self._section(".rela.dyn").iter_relocations()
        targets = {each["r_offset"]: each["r_addend"] for each in relocations}
        data = self.path.read_bytes()
        places = range(table["sh_addr"] + name_at, table["sh_addr"] + table["sh_size"], size)
        offsets = (next(self._elf.address_offsets(targets[place])) for place in places)
        return {data[at : data.index(0, at)].decode() for at in offsets}

    def cubins(self):
        """Files with the device images, by architecture."""
        folder = self.path.with_name(f"{self.path.name}.images")
        folder.mkdir(exist_ok=True)
        for stale in folder.iterdir():
            stale.unlink()
        if self._section(".nv_fatbin"):
            run(CUDA / "bin" / "cuobjdump", "-xelf", "all", self.path, cwd=folder)
        else:
            data = self._section(".llvm.offloading").data()
            for start in (m.start() for m in re.finditer(b"\x10\xff\x10\xad", data)):
                at, size = struct.unpack_from("<QQ", data, start + 56)
                gpu = re.search(rb"sm_\d+", data[start : start + at])[0].decode()
                (folder / f"{gpu}.cubin").write_bytes(data[start + at : start + at + size])
        return {re.search(r"sm_\w+", path.name)[0]: path for path in sorted(folder.iterdir())}

    def registered(self):
        """The host's entries, having checked that every image defines them all."""
        names, cubins = self.entries(), self.cubins()
        assert cubins
        for cubin in cubins.values():
            assert names <= set(symbols(cubin))
        return names

    def ptx(self):
        return cuobjdump("-ptx", self.path)

    def on_the_cpu(self):
        """A CUDA program's own fatbin."""
        return Module(self._section(".nv_fatbin").data(), device="cpu")


def load_openmp(program):
    """The PTX that follows its cubin."""
    return Module(
        program.cubins()["sm_80"].read_bytes().rpartition(b"ptxtool\0")[2][8:], device="cpu"
    )
