"""Generated programs print what the host compiler's build of them prints."""

import pytest
from generated import aggregates, several_files
from generated.breadth import batches
from support import CUDA, run, system_tool

BUILD_TYPES = ("Release", "Debug")


def first_seed(seeds):
    return str(seeds[0])


def printed(project, program):
    return project.ptxtool("run", "--device", "cpu", program).stdout.splitlines()


@pytest.mark.parametrize("seeds", batches(10, 20), ids=first_seed)
@pytest.mark.gpu_kit("repairs")
def test_aggregates(project, seeds):
    cxx = seeds[0] // 10 % 2
    name, source = "a.cpp" if cxx else "a.c", aggregates.program(seeds, cxx)
    project.write(name, source)
    expected = project.host_output(name, "-O0").splitlines()
    assert len(expected) >= 5 * len(seeds)
    for build_type in BUILD_TYPES:
        assert (
            printed(project, project.program(name, source, "-w", build_type=build_type)) == expected
        )


@pytest.mark.parametrize("seeds", batches(20, 4), ids=first_seed)
def test_the_finest_split_changes_nothing(project, seeds):
    files = several_files.program(seeds)
    sources = [project.write(name, text).name for name, text in files.items()][1:]
    run(system_tool("c++", "g++"), *sources, "-o", "host", cwd=project.folder)
    expected = run(project.folder / "host").stdout.splitlines()
    assert len(expected) == 20 * len(seeds)
    for name in sources:
        project.ptxtool("compile", name, "-o", f"{name}.o")
    objects = [f"{name}.o" for name in sources]
    image = project.link("a.ptx", *objects, "--partition-size=1", "--save-temps=temps")
    assert len(list(project.folder.glob("temps/*.ptx"))) > 20 * len(seeds)
    assert printed(project, image) == expected
    run(CUDA / "bin" / "ptxas", "-O0", image, "-o", project.folder / "a.cubin")
