"""Build programs with ptxtool-nvcc, and with NVIDIA's nvcc beside it."""

import functools
import re

from support import CUDA, GPUS, SCRIPTS, Project, ptxtool, run

OURS = SCRIPTS / "ptxtool-nvcc"
NVIDIAS = CUDA / "bin" / "nvcc"
# The emulator serves only the shared runtime.
RUNNABLE = "-cudart=shared"
ARCH = f"-arch=sm_{min(GPUS, default=75)}"


@functools.cache
def cuda_home():
    return ptxtool("config", "--cuda-home").stdout.rstrip("\n")


class Folder(Project):
    def nvcc(self, *args, **options):
        """What ours printed, with no clang of the system's."""
        env = {"PTXTOOL_CLANG": "builtin", **options.pop("env", {})}
        done = run(OURS, *args, cwd=self.folder, env=env, **options)
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def quietly(self, *args, **options):
        """So also with no help from nvcc's front end."""
        assert self.nvcc(*args, **options) == ""

    def nvidias(self, *args):
        libraries = f"{cuda_home()}/lib64"
        folders = f"-L{libraries}", f"-Xlinker=-rpath={libraries}"
        return run(NVIDIAS, "-w", *args, *folders, cwd=self.folder).stdout

    def output_of(self, program="a.out"):
        return self.ptxtool("run", self.folder / program).stdout

    def dump(self, name, *options):
        return run(CUDA / "bin" / "cuobjdump", *options, name, cwd=self.folder).stdout

    def codes(self, name):
        return sorted(re.findall(r"sm_\w+\.(?:cubin|ptx)", self.dump(name, "-lelf", "-lptx")))
