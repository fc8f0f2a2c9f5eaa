"""A GPU cannot read a tensor map from the stack."""

import re

import pytest
from cudahost.kit import PROGRAMS
from gpu_kit import recorder
from offload_support import clang, flags
from reading import elf
from support import CUDA, CUTLASS, GPUS, run

from ptxtool.formats.cubin import read_cubin

START = r"""struct alignas(64) Map { long words[16]; };
  __device__ __noinline__ void prefetch(const Map &map, int at) {
    asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];" :: "l"(&map), "r"(at)); }
  """
EACH_BUILD_TYPE = pytest.mark.parametrize("build_type", ["Debug", "Release"])


@EACH_BUILD_TYPE
def test_a_parameter_that_is_only_read_stays_in_place(project, build_type):
    source = START + "__global__ void k(Map map, int at) { prefetch(map, at); }"
    options = "--arch=90", f"--build-type={build_type}"
    ptx = project.link("k.ptx", project.compile("k.cu", source, *options), *options).read_text()
    address = re.search(r"cvta\.param\.u64\s+(%\w+)", ptx)[1]
    assert re.search(rf"\[param0\], {address};", ptx)


@EACH_BUILD_TYPE
@pytest.mark.parametrize(
    "kernel",
    [
        "k(Map map, int at) { map.words[at] = 0; prefetch(map, at); }",
        "k(Map *maps, int at) { Map own = maps[at]; prefetch(own, at); }",
    ],
    ids=["written", "copied"],
)
def test_any_other_on_the_stack_is_refused(project, build_type, kernel):
    options = "--arch=90", f"--build-type={build_type}"
    built = project.compile("k.cu", f"{START}__global__ void {kernel}", *options)
    said = project.refusal(built, *options)
    assert "tensor map in local memory" in said and "__grid_constant__" in said


def test_cutlass_needs_no_stack_in_a_module(project):
    source = PROGRAMS / "hopper_gemm.cu"
    project.ptxtool("compile", source, "-o", "k.o", "--arch=90a", "--", "-DNDEBUG")
    assert b"gemm" in project.link("k.cubin", "k.o", "--max-stack=0").read_bytes()


@pytest.fixture(scope="module")
def hopper_gemm(tmp_path_factory):
    program = tmp_path_factory.mktemp("hopper") / "gemm"
    options = *flags("cuda"), *flags("link"), "--offload-arch=sm_90a", "-O2", "-DNDEBUG", "-w"
    runtime = f"-L{CUDA / 'lib'}", "-lcudart_static"
    source = f"-I{CUTLASS}/include", PROGRAMS / "hopper_gemm.cu"
    run(clang(22, "clang++"), *options, *source, *runtime, "-o", program)
    return program


@pytest.mark.gpu_kit("kernels")
def test_cutlass_keeps_its_maps_in_parameters(project, hopper_gemm):
    image = elf(hopper_gemm).get_section_by_name(".nv_fatbin").data()
    (project.folder / "gemm.fatbin").write_bytes(image)
    run(CUDA / "bin/cuobjdump", "-xelf", "all", "gemm.fatbin", cwd=project.folder)
    (cubin,) = project.folder.glob("*.cubin")
    assert [each.stack for each in read_cubin(cubin.read_bytes(), "").kernels] == [0]
    if recorder.active:
        recorder.active.host_program(hopper_gemm.read_bytes(), image)


@pytest.mark.skipif(GPUS[:1] != [90], reason="needs a Hopper GPU")
def test_cutlass_gives_the_product(hopper_gemm):
    run(hopper_gemm)
