"""The wrapper's command line, as clang 19 and clang 22 write it."""

import shlex

import pytest
from offload_support import clang, flags
from support import CUDA

from ptxtool.cli import link
from ptxtool.offload.command import Command


def passed_down(work, major, *words):
    work.write("a.o", "")
    line = clang(major), *flags("link"), "-fopenmp", "--offload-arch=sm_80", f"--cuda-path={CUDA}"
    printed = work.tool(*line, "a.o", *words, "-o", "a b", "-###").stderr
    return Command(shlex.split(printed.splitlines()[-1])[1:])


@pytest.mark.parametrize("major", [19, 22])
@pytest.mark.parametrize(
    ("words", "build_type"),
    [
        ("", "Release"),
        ("-g", "Debug"),
        ("-O0", "Debug"),
        ("-O2 -g", "RelWithDebInfo"),
        ("-O3 -foffload-lto", "Release"),
        ("-g -Xoffload-linker --build-type=MinSizeRel", "MinSizeRel"),
        ("-Xoffload-linker-amdgcn-amd-amdhsa --build-type=Debug", "Release"),
        ("-Xoffload-linker-nvptx64-nvidia-cuda --build-type=Debug", "Debug"),
    ],
)
def test_the_build_type_follows_the_link_line(work, major, words, build_type):
    command = passed_down(work, major, *words.split())
    args, _ = link.parse([*command.link_options(), "-o", "out", "a.o"])
    assert (args.build_type, args.cuda_path) == (build_type, CUDA)
    assert str(command.output) == "a b"
    assert not [word for word in command.host_words if "device-" in word or "cuda-path" in word]
