"""`ptxtool link` and `inspect` read host objects that carry device code."""

import json
from array import array

from reading import symbols
from support import CUDA, system_tool

from ptxtool.run import launch

KERNEL = '__device__ int gpu(); extern "C" __global__ void ask(int *out) { *out = gpu(); }'
GPU = """
__device__ int gpu() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#endif
}
"""


def answer(work, *inputs, arch):
    out = array("i", [0])
    launch(work.link("out.ptx", *inputs, "--arch", arch), "ask", out, device="cpu")
    return out[0]


def test_each_gpu_gets_its_own_code_from_objects_and_archives(work):
    kernel, gpu = work.cuda("kernel", KERNEL), work.cuda("gpu", GPU, "-w", gpus=(80, 90))
    library = work.library("libboth.a", kernel, gpu, work.host("plain", "int plain;"))
    assert answer(work, kernel, gpu, arch="86") == 800
    assert answer(work, library, arch="90") == 900
    report = json.loads(work.ptxtool("inspect", library, "--json").stdout)
    assert all(word in str(report) for word in ("ask", "sm_80", "sm_90"))


def test_after_ld_r_each_source_keeps_its_own_gpus(work):
    parts = work.cuda("kernel", KERNEL), work.cuda("gpu", GPU, "-w", gpus=(90,))
    work.tool(system_tool("ld", "binutils"), "-r", *parts, "-o", "joined.o")
    assert answer(work, "joined.o", arch="90") == 900
    assert "joined.o(gpu.cu) was compiled for sm_90" in work.refusal("joined.o", "--arch", "80")
    library = work.library("libjoined.a", "joined.o")
    for name in ("joined.o", library):
        assert all(word in work.ptxtool("inspect", name).stdout for word in ("ask", "sm_90"))


def test_ptx_in_a_container_links(work):
    work.link("gpu.ptx", work.cuda("gpu", GPU, "-w"), "--export", "_Z3gpuv")
    image = "--image=file=gpu.ptx,triple=nvptx64-nvidia-cuda,arch=sm_80,kind=cuda"
    (work.folder / "gpu.s").write_bytes((work.folder / "gpu.ptx").read_bytes())
    packager = system_tool("llvm-offload-binary-22", "llvm-22")
    work.tool(packager, "-o", "packed", image.replace("gpu.ptx", "gpu.s"))
    carrier = work.host("carrier", "", "-Xclang", "-fembed-offload-object=packed")
    assert answer(work, work.cuda("kernel", KERNEL), carrier, arch="90") == 800


def test_nvccs_objects_give_a_cubin_or_else_ptx(work):
    work.write("nv.cu", "__device__ int gpu() { return 7; }")
    work.tool(CUDA / "bin" / "nvcc", "-dc", "-arch=sm_80", "nv.cu", "-o", "nv.o")
    kernel = work.cuda("kernel", KERNEL)
    assert "_Z3gpuv" in symbols(work.link("out.cubin", kernel, "nv.o", "--arch", "86"))
    assert "ask" in symbols(work.link("out.cubin", kernel, "nv.o", "--arch", "90"))
    main = work.host("main", "int main(void) {}")
    program = work.app(main, kernel, work.library("libnv.a", "nv.o"))
    assert "_Z3gpuv" in symbols(program.cubins()["sm_80"])


def test_a_damaged_container_names_its_file(work):
    path = work.folder / work.cuda("kernel", KERNEL)
    data = bytearray(path.read_bytes())
    data[data.index(b"\x10\xff\x10\xad") + 14] = 1
    path.write_bytes(data)
    expected = "kernel.o: damaged offload container at byte 0: its size is out of range"
    assert expected in work.refusal("kernel.o")
    assert expected in work.link_line("kernel.o", status=1)
