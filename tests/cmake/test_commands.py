"""The commands that CMake calls."""

import random

from cmake_support import NEWEST
from support import CUDA, ptxtool, run

from ptxtool.cmake.settings import as_cmake


def test_any_text_reaches_cmake_unchanged(tmp_path):
    pieces = [*"a é\"'\\$@#()[]{}<>;\t", "${x}", "$ENV{HOME}", "]]", "@x@"]
    choose = random.Random(0).choices
    texts = ["".join(choose(pieces, k=12)) for _ in range(200)]
    script = "cmake_minimum_required(VERSION 3.25)\n"
    for text in texts:
        script += as_cmake({"TEXT": [text]}) + 'file(APPEND out "${_PyPTX_TEXT}\\n")\n'
    (tmp_path / "script.cmake").write_text(script, encoding="utf-8")
    run(NEWEST, "-P", "script.cmake", cwd=tmp_path)
    assert (tmp_path / "out").read_text(encoding="utf-8").splitlines() == texts


def test_config_answers_one_question():
    assert ptxtool("config", "--cuda-path").stdout == f"{CUDA}\n"
    assert "--cmake-dir" in ptxtool("config", status=2).stderr
    assert "not allowed" in ptxtool("config", "--cmake-dir", "--cuda-path", status=2).stderr


def test_launcher_refuses_a_command_that_is_not_ours():
    command = "--clang=clang", "clang", "-march=sm_75", "-o", "a.o", "-c", "a.c"
    said = ptxtool("cmake-compile", "--arch=80,90", *command, status=2).stderr
    assert "no compile that PyPTX wrote" in said
