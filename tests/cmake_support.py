"""Configure, build and test CMake projects with the real CMake."""

import json
import os
import re
import shlex
import shutil
import time
from pathlib import Path

from support import CUDA, ROOT, SCRIPTS, ptxtool, run, system_tool

PROJECTS = ROOT / "tests" / "cmake" / "projects"
EXAMPLES = ROOT / "examples"
NEWEST = SCRIPTS / "cmake"
HEADER = "cmake_minimum_required(VERSION 3.25)\nproject(test {})\nfind_package(PyPTX REQUIRED)\n"
# All that CMake's own targets put up with.
ODD_NAME = "é $x 'q' &(a)"


def oldest_cmake():
    """The system's CMake, which in CI is 3.25."""
    folders = (folder for folder in os.get_exec_path() if Path(folder) != SCRIPTS)
    found = shutil.which("cmake", path=os.pathsep.join(folders))
    return system_tool(found or "/usr/bin/cmake", "cmake")


def toolchain():
    return "--toolchain", ptxtool("config", "--toolchain-file").stdout.rstrip("\n")


def images(path):
    """The names of the cubins and PTX files in a fatbin, as cuobjdump sees them."""
    listing = run(CUDA / "bin" / "cuobjdump", "-lelf", "-lptx", path).stdout
    return sorted(re.findall(r"sm_\w+\.(?:cubin|ptx)", listing))


def ptx_by_architecture(path):
    text = run(CUDA / "bin" / "cuobjdump", "-ptx", path).stdout
    return {re.search(r"\.target (\w+)", part)[1]: part for part in text.split("Fatbin ptx")[1:]}


class Tree:
    """A source folder and its build folder."""

    def __init__(self, folder, source=None, *, cmake=NEWEST, generator="Ninja", env=None):
        self.source, self.binary = folder / "source", folder / "build"
        self.cmake, self.generator, self.env = cmake, generator, env
        self.config = ("--config", "Release") if "Multi" in generator else ()
        if source:
            shutil.copytree(source, self.source)

    def write(self, name, text):
        path = self.source / name
        if path.exists():
            time.sleep(0.02)  # a file's time moves in ticks, and has to pass that of its outputs
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def lists(self, text, languages="NONE"):
        self.write("CMakeLists.txt", HEADER.format(languages) + text)

    def _run(self, *command, **options):
        done = run(*command, env=self.env, **options)
        return done.stdout + done.stderr

    def configure(self, *args, status=0):
        """What CMake printed, on one line, since it wraps its messages."""
        where = "-S", self.source, "-B", self.binary, "-G", self.generator
        export = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        return " ".join(self._run(self.cmake, *where, export, *args, status=status).split())

    def build(self, *args, status=0):
        return self._run(self.cmake, "--build", self.binary, *self.config, *args, status=status)

    def install(self, prefix, *args):
        return self._run(
            self.cmake, "--install", self.binary, "--prefix", prefix, *self.config, *args
        )

    def ctest(self, *args, status=0):
        """Each test's result, by its name."""
        config = ("-C", "Release") if self.config and "-C" not in args else ()
        command = self.cmake.with_name("ctest"), "--test-dir", self.binary, "--output-on-failure"
        output = self._run(*command, *config, *args, status=status)
        return dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]*(\w.*?) +[\d.]+ sec", output))

    def output(self, name):
        path = self.binary / name
        return path.parent / "Release" / path.name if self.config else path

    def compile_command(self, source, target):
        """The words of an entry of compile_commands.json."""
        entries = json.loads((self.binary / "compile_commands.json").read_text())
        objects = f"/{target}.dir/" + ("Release/" if self.config else "")
        for entry in entries:
            if entry["file"].endswith(f"/{source}") and objects in entry["command"]:
                return shlex.split(entry["command"])
        raise AssertionError(f"{target} does not compile {source}")
