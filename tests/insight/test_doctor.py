import re

import pytest
from support import CUDA, CUDA12, ROOT, SCRIPTS, run

pytestmark = pytest.mark.usefixtures("without_a_gpu")


def doctor(project, status, **environment):
    done = project.ptxtool("doctor", env=environment, status=status)
    assert "Traceback" not in done.stdout + done.stderr
    rows = re.findall(r"^(ok|note|broken|skipped) +(\w+) +(.*(?:\n .*)*)", done.stdout, re.M)
    return {subject: state for state, subject, _ in rows}, {row[1]: row[2] for row in rows}


def script(project, name, text):
    path = project.write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_a_sound_installation(project):
    states, texts = doctor(project, 0, PTXTOOL_CLANG="builtin")
    assert states.pop("GPU") == "note"
    subjects = ["ptxtool", "clang", "LLVM", "toolkit", "CMake", "cache", "trial"]
    assert states == dict.fromkeys(subjects, "ok")
    assert "from PTXTOOL_CLANG" in texts["clang"]
    assert "from the nvidia-cuda-nvcc wheel" in texts["toolkit"]
    assert "from PTXTOOL_CACHE_DIR" in texts["cache"]
    assert "the right values" in texts["trial"]


def test_it_goes_on_after_a_failure(project):
    blocked = project.write("file", "") / "cache"
    states, texts = doctor(
        project, 1, PTXTOOL_CLANG="cat", PTXTOOL_CUDA_PATH="absent", PTXTOOL_CACHE_DIR=blocked
    )
    assert [s for s in states if states[s] == "broken"] == ["clang", "toolkit", "cache"]
    assert (states["LLVM"], states["trial"]) == ("ok", "skipped")
    assert "'builtin'" in texts["clang"]
    assert f"{project.folder}/absent (PTXTOOL_CUDA_PATH)" in texts["toolkit"]
    assert "set PTXTOOL_CACHE_DIR" in texts["cache"]


def test_a_clang_that_only_knows_its_version_and_an_old_cmake(project):
    answer = '[ "$1" = --version ] && echo clang version 22.1.0 || { echo no NVPTX; exit 1; }'
    clang = script(project, "bin/clang", answer)
    script(project, "bin/cmake", "echo cmake version 3.16.3")
    states, texts = doctor(project, 1, PTXTOOL_CLANG=clang, PATH=f"{clang.parent}:{SCRIPTS}")
    assert (states["clang"], states["CMake"], states["trial"]) == ("ok", "broken", "broken")
    assert "no NVPTX" in texts["trial"]
    assert "pip install 'cmake>=3.25'" in texts["CMake"]


def test_a_damaged_llvmlite(project):
    project.write("site/llvmlite/__init__.py", "import os; os.abort()")
    states, texts = doctor(project, 1, PYTHONPATH=project.folder / "site", PATH="")
    assert (states["LLVM"], states["toolkit"], states["trial"]) == ("broken", "ok", "skipped")
    assert "pip install" in texts["LLVM"]
    assert "PATH has no ptxtool" in texts["ptxtool"]


def test_a_driver_that_computes_nothing(project):
    source = ROOT / "tests" / "run" / "sources" / "stand_in_driver.c"
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", f"-I{CUDA / 'include'}"]
    run("cc", *flags, source, "-o", project.folder / "libcuda.so.1")
    environment = {"LD_LIBRARY_PATH": project.folder, "PTXTOOL_CUDA_PATH": CUDA12}
    states, texts = doctor(project, 1, **environment)
    assert (states["GPU"], states["toolkit"], states["trial"]) == ("ok", "ok", "broken")
    assert "Stand-in, sm_86" in texts["GPU"]
    assert "check that the driver" in texts["trial"]
    states, texts = doctor(project, 1, LD_LIBRARY_PATH=project.folder, VERSION=12020)
    assert states["GPU"] == "broken"
    assert all(part in texts["GPU"] for part in ("r535", "need r580", "PTXTOOL_CUDA_VERSION=12"))


def test_native_without_a_gpu_gives_advice(project):
    link = ["link", project.write("k.ll", "; nothing"), "-o", "k.cubin", "--arch=native"]
    said = project.ptxtool(*link, status=1).stderr
    assert "'native' needs a GPU" in said
    assert "name the architectures instead" in said
