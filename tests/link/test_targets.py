"""Architectures, PTX versions and toolkits."""

import re

import pytest
from reading import cuobjdump
from support import CUDA, CUDA12, KERNEL

from ptxtool.formats.cubin import read_cubin
from ptxtool.target.arch import Arch, parse_targets

ARCH_SOURCE = 'extern "C" __global__ void k(int *p) { *p = __CUDA_ARCH__; }'
EMPTY = f"{KERNEL} void k(void) {{}}"


def test_each_image_sees_its_own_architecture(project):
    built = project.compile("k.cu", ARCH_SOURCE, "--arch", "sm_80,90")
    fatbin = project.link("k.fatbin", built, "--arch", "80;86-real;90-virtual")
    assert re.findall(r"sm_\d+", cuobjdump("-lelf", fatbin)) == ["sm_80", "sm_86"]
    stored = re.findall(r"(?s)\.target (sm_\d+).*?, (\d00);", cuobjdump("-ptx", fatbin))
    assert stored == [("sm_80", "800"), ("sm_90", "900")]


def test_the_default_is_the_newest_named_or_the_oldest_known(project):
    def target(*inputs):
        return re.search(r"\.target (\w+)", project.link("k.ptx", *inputs).read_text())[1]

    generic = project.compile("k.c", EMPTY)
    assert target(generic) == "sm_75"
    assert (
        target(generic, project.compile("a.c", "int a(void) { return 1; }", "--arch=86")) == "sm_86"
    )
    assert target(generic, project.compile("b.c", "int b;", "--arch=80;90a")) == "sm_90a"


def test_an_explicit_toolkit_wins(project):
    built = project.compile("k.c", EMPTY)

    def version(*options, **env):
        return read_cubin(
            project.link("k.cubin", built, *options, env=env).read_bytes(), ""
        ).toolkit

    assert version() // 10 == 13
    assert version(PTXTOOL_CUDA_PATH=CUDA12) == 129
    assert version("--cuda-path", CUDA, PTXTOOL_CUDA_PATH=CUDA12) // 10 == 13
    assert "not a CUDA toolkit" in project.refusal(built, "--cuda-path", ".")


def test_every_known_architecture_links(project):
    fatbin = project.link("k.fatbin", project.compile("k.c", EMPTY), "--arch", "all;90a;100f")
    listed = set(re.findall(r"sm_\w+", cuobjdump("-lelf", fatbin)))
    assert listed >= {"sm_75", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_121"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("90; SM_80 ,80", "sm_80 sm_90"),
        ("8.6", "sm_86"),
        ("80-real;80-virtual;compute_90", "sm_80 sm_90-virtual"),
        ("all-major", "sm_75-real sm_80-real sm_90"),
        ("OFF", ""),
    ],
)
def test_spellings(text, expected):
    targets = parse_targets(text, [Arch(number) for number in (75, 80, 86, 90)])
    assert " ".join(map(str, targets)) == expected
