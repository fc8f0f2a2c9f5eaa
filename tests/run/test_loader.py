"""The start-up protocol, the choice of device, and the calls to the driver."""

import sys

import pytest
from run.kit import SOURCES, kernel
from support import CUDA, ptxtool, run, system_tool


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """PTX from stock clang, with a cubin beside it."""
    ptx = tmp_path_factory.mktemp("protocol") / "protocol.ptx"
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_80", "--cuda-feature=+ptx88"]
    lowering = ["-mllvm", "-nvptx-emit-init-fini-kernel"]
    clang = system_tool("clang-22", "clang-22")
    run(clang, *target, *lowering, "-O1", "-S", SOURCES / "protocol.c", "-o", ptx)
    run(CUDA / "bin" / "ptxas", "-arch=sm_80", ptx, "-o", ptx.with_suffix(".cubin"))
    return ptx


def test_constructors_as_stock_llvm_lowers_them(program):
    done = ptxtool("run", "--device=cpu", program, "--begin", status=42)
    assert done.stdout.split() == ["early", "late", "--begin", "end", "first", "last"]
    assert done.stderr == ""


@pytest.mark.parametrize("suffix", [".ptx", ".cubin"])
def test_calls_to_the_driver(program, driver, suffix):
    image = program.with_suffix(suffix)
    done = ptxtool("run", "--blocks=3", "--threads=64", image, "héllo", env=driver, status=42)
    assert done.stderr == "ptxtool: running on the GPU (Stand-in, sm_86)\n"
    assert done.stdout.endswith(
        f"limit 1 {64 << 20}\nload {suffix[1:]}\n"
        "_begin 1 1 0 héllo\n_start 3 64 0\n_end 1 1 0\nrelease\n"
    )


@pytest.mark.parametrize(
    ("code", "name", "status"), [(700, "ILLEGAL_ADDRESS", 1), (710, "ASSERT", 134)]
)
def test_driver_errors_are_named(program, driver, code, name, status):
    done = ptxtool("run", program, "x", env={**driver, "FAIL": code}, status=status)
    assert f"cuCtxSynchronize failed: CUDA_ERROR_{name}\n  the cause" in done.stderr
    assert "in kernel '_begin'" in done.stderr


def test_python_interface_through_the_driver(program, driver):
    script = f"""
import array, ptxtool.run
status = array.array("i", [0])
with ptxtool.run.Module({str(program)!r}) as module:
    seconds = module.launch("_start", 5, None, None, status, grid=(2, 3), shared=70000)
print(status[0], ptxtool.target.gpus.installed_architectures(), seconds)"""
    output = run(sys.executable, "-c", script, env=driver).stdout
    assert "attribute 8 70000\n_start 6 1 70000\n" in output
    assert "45 [86] 0.25\n" in output


def test_without_a_gpu(program, driver):
    options = {"env": {**driver, "NO_DEVICE": 1}}
    refused = ptxtool("run", "--device=gpu", program, status=77, **options)
    assert "CUDA_ERROR_NO_DEVICE" in refused.stderr
    assert "on the CPU" in ptxtool("run", program, "x", status=42, **options).stderr
    assert ptxtool("run", "--quiet", program, "x", status=42, **options).stderr == ""


def test_what_cannot_run(program, tmp_path):
    (tmp_path / "kernels.ptx").write_bytes(kernel(""))
    (tmp_path / "cut.ptx").write_bytes(kernel("")[:-9])
    for path, complaint in {
        program.with_suffix(".cubin"): "holds machine code only",
        tmp_path / "kernels.ptx": "is not a program",
        tmp_path / "cut.ptx": "PTX line 5: the file ends inside this function",
        tmp_path / "absent": "No such file",
        SOURCES / "protocol.c": "is not PTX or a cubin",
    }.items():
        stderr = ptxtool("run", "--device=cpu", path, status=1).stderr
        assert str(path) in stderr and complaint in stderr
    for usage in [], ["--threads=1025", program], ["--stack-size=1M", program]:
        ptxtool("run", *usage, status=2)
