import pytest
from support import KERNEL, system_tool

from ptxtool.formats import container


def producer(project, **env):
    built = project.compile("k.c", "int x;", env={"PTXTOOL_CLANG": "", **env})
    project.link("k.ll", built)
    return "Debian" if "Debian clang" in (project.folder / "k.ll").read_text() else "builtin"


def test_an_installed_clang_of_llvms_version_is_preferred(project):
    system_tool("clang-22", "clang-22")
    assert producer(project) == "Debian"
    assert producer(project, PATH=project.folder) == "builtin"
    assert producer(project, PTXTOOL_CLANG="builtin") == "builtin"


def test_a_clang_of_another_version_is_passed_over(project):
    (project.folder / "clang").symlink_to(system_tool("clang-19", "clang-19"))
    assert producer(project, PATH=project.folder) == "builtin"


def test_several_architectures_make_one_object_and_one_depfile(project):
    project.write("my header.h", "")
    built = project.compile("k.c", '#include "my header.h"\nint x;', "--arch=80;90", "--", "-MD")
    images = container.unpack((project.folder / built).read_bytes(), built)
    assert [image.arch for image in images] == ["sm_80", "sm_90"]
    rule = (project.folder / "k.c.d").read_text()
    assert rule.startswith("k.c.o: k.c") and "my\\ header.h" in rule


def test_ir_is_checked_and_assembled(project):
    built = project.compile("k.ll", "define ptx_kernel void @k() { ret void }")
    assert (project.folder / built).read_bytes().startswith(b"BC")
    assert ".entry k(" in project.link("k.ptx", built).read_text()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("k.c", "int x = ;", "k.c:1:9"),
        ("k.txt", "", "language of k.txt"),
        ("k.ll", "what", "k.ll:1:1"),
    ],
)
def test_a_failed_compile_leaves_the_old_object(project, name, text, words):
    old = project.write("k.o", "old")
    project.write(name, text)
    assert words in project.ptxtool("compile", name, "-o", old, status=1).stderr
    assert old.read_text() == "old"


def test_a_language_can_be_named(project):
    built = project.compile("k.txt", f'extern "C" {KERNEL} void k() {{}}', "--", "-x", "c++")
    assert ".entry k(" in project.link("k.ptx", built).read_text()
