"""What tests share: running the real command, and finding the tools that read its results."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from gpu_kit import recorder

from ptxtool.support.files import package_folders
from ptxtool.target.gpus import installed_architectures

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
CUDA = package_folders("nvidia")[0] / "cu13"
CUDA12 = package_folders("nvidia")[0] / "cuda_nvcc"
CUTLASS = package_folders("cutlass_library")[0] / "source"
KERNEL = "__attribute__((nvptx_kernel))"
GPUS = installed_architectures()
NO_GPU = pytest.mark.skipif(not GPUS, reason="needs a GPU")
DEVICES = pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=NO_GPU)])


def also_for_this_gpu(arch, *, cubin=True):
    """nvcc's flags. Its PTX is too new for most drivers, so a GPU needs a cubin of its own."""
    codes = {*[arch] * cubin, *(each for each in GPUS if each >= arch)}
    listed = ",".join([f"compute_{arch}", *(f"sm_{each}" for each in sorted(codes))])
    return [f"-gencode=arch=compute_{arch},code=[{listed}]"]


def run(*command, cwd=None, env=None, stdin="", status=0, timeout=300):
    """Run a program and check its exit status; None accepts any. `env` adds variables."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
    assert status in (None, done.returncode), (
        f"{done.args} exited with {done.returncode}\n{done.stdout}{done.stderr}"
    )
    return done


def ptxtool(*args, **options):
    done = run(SCRIPTS / "ptxtool", *args, **options)
    if recorder.active and args[0] == "run":
        recorder.active.program([*map(str, args[1:])], done, **options)
    return done


def system_tool(name, package):
    return system_file(Path(shutil.which(name) or f"/usr/bin/{name}"), package)


def system_file(path, package):
    """Something optional. CI installs them all, so there a missing one fails."""
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {path}: install {package}")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Project:
    """A folder in which sources are written, compiled and linked."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def ptxtool(self, *args, **options):
        return ptxtool(*args, cwd=self.folder, **options)

    def compile(self, name, text, *args, **options):
        """Write a source and compile it; the result is the object's name."""
        self.write(name, text)
        self.ptxtool("compile", name, "-o", f"{name}.o", *args, **options)
        return f"{name}.o"

    def link(self, output, *args, **options):
        self.ptxtool("link", "-o", output, *args, **options)
        return self.folder / output

    def refusal(self, *args, output="refused.cubin", status=1):
        """The message of a link that has to fail cleanly."""
        done = self.ptxtool("link", "-o", output, *args, status=status)
        assert "Traceback" not in done.stderr
        assert not (self.folder / output).exists()
        return done.stderr

    def program(self, name, text, *clang_flags, build_type="Release"):
        """Build one source with a main() into a program for `ptxtool run`."""
        policy = ("--build-type", build_type)
        built = self.compile(name, text, *policy, "--", *clang_flags)
        return self.link(f"{name}.{build_type}.fatbin", built, *policy)

    def host_output(self, name, *flags):
        """What the host compiler's build of a source prints."""
        compiler = "cc" if name.endswith(".c") else system_tool("c++", "g++")
        run(compiler, "-O1", "-w", name, "-o", f"{name}.host", *flags, "-lm", cwd=self.folder)
        return run(self.folder / f"{name}.host", cwd=self.folder).stdout

    def archive(self, name, *members, flags="rcs"):
        run(sys.executable, "-m", "ziglang", "ar", flags, name, *members, cwd=self.folder)
        return name
