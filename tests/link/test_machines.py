"""Machines as people have them: links for outputs, full disks, no home, a damaged cache."""

import os
import shlex

import pytest
from support import KERNEL, SCRIPTS, run, system_tool

from ptxtool.support.built_once import built_once
from ptxtool.support.scratch import scratch_folder

EMPTY = "define ptx_kernel void @k() { ret void }"
PTXTOOL = shlex.quote(str(SCRIPTS / "ptxtool"))


def test_an_output_is_written_through_its_links(project):
    project.write("k.ll", EMPTY)
    (project.folder / "real").mkdir()
    (project.folder / "k.ptx").symlink_to("real/k.ptx")
    project.link("k.ptx", "k.ll")
    ptx = (project.folder / "real/k.ptx").read_text()
    assert (project.folder / "k.ptx").is_symlink() and ".entry k" in ptx
    (project.folder / "out").symlink_to("/proc/self/fd/1")  # as /dev/stdout is
    script = f"{{ echo before; {PTXTOOL} link k.ll --format ptx -o out; echo after; }} > all"
    run("sh", "-c", script, cwd=project.folder)
    assert (project.folder / "all").read_text() == f"before\n{ptx}after\n"
    (project.folder / "loop.ptx").symlink_to("loop.ptx")
    assert "symbolic links" in project.refusal("k.ll", output="loop.ptx")


@pytest.mark.parametrize("blocks", [0, 16, 100])
def test_a_scratch_disk_with_no_room(project, blocks):
    kernels = (f"{KERNEL} void k{n}(float *p, int i) {{ p[i] *= {n}; }}\n" for n in range(100))
    built = project.compile("k.c", "".join(kernels))
    script = f"ulimit -f {blocks}; {PTXTOOL} link {built} -o k.fatbin --no-cache"
    said = run("sh", "-c", script, cwd=project.folder, status=1).stderr
    assert "cannot write scratch files" in said and "set TMPDIR" in said


def test_a_scratch_folder_in_use_is_left_alone():
    with scratch_folder() as first, scratch_folder() as second:
        assert first.is_dir() and first != second
    assert not first.exists()


def test_no_home(project):
    built = project.compile("main.c", "int main(void) {}")
    env = {"HOME": project.folder / "absent", "TMPDIR": project.folder}
    command = "env", "-u", "PTXTOOL_CACHE_DIR", "-u", "XDG_CACHE_HOME", SCRIPTS / "ptxtool"
    run(*command, "link", built, "-o", "main", cwd=project.folder, env=env)
    cache = project.folder / f"ptxtool-cache-{os.getuid()}"
    assert (cache / "runtime").is_dir() and not env["HOME"].exists()
    cache.chmod(0o777)
    said = run(*command, "link", built, "-o", "main", cwd=project.folder, env=env, status=1)
    assert "open to other users" in said.stderr


def test_a_clang_that_failed_once_is_asked_again(project):
    clang = system_tool("clang-22", "clang-22")
    script = project.write("clang", f'#!/bin/sh\n[ "$READY" ] && exec {clang} "$@"\n')
    script.chmod(0o755)
    project.compile("f.c", "int x;", env={"PTXTOOL_CLANG": script}, status=1)
    project.compile("f.c", "int x;", env={"PTXTOOL_CLANG": script, "READY": 1})


def test_a_damaged_device_library_is_built_again(project):
    env = {"PTXTOOL_CACHE_DIR": project.folder / "cache"}
    built = project.compile("main.c", "int main(void) {}")
    first = project.link("main", built, env=env).read_bytes()
    (start,) = project.folder.glob("cache/runtime/*/crt1.o")
    for damaged in start.read_bytes()[:-4] + b"????", b"":
        start.write_bytes(damaged)
        assert "building" in project.ptxtool("link", built, "-o", "main", env=env).stderr
        assert (project.folder / "main").read_bytes() == first


def test_libraries_that_were_not_used_for_long_are_dropped(tmp_path, monkeypatch):
    monkeypatch.setenv("PTXTOOL_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PTXTOOL_CACHE_SIZE", "40K")  # a share holds two of them

    def use(key):
        return built_once("runtime", key, lambda into: (into / "lib.a").write_bytes(bytes(1000)))

    for age, folder in enumerate([use(key) for key in "abcd"]):
        os.utime(folder, (age, age))
    use("a"), use("e")
    assert sorted(path.name for path in tmp_path.glob("runtime/*")) == ["a", "e"]


def test_bitcode_with_a_name_that_is_not_text(project):
    (project.folder / "k.ll").write_text('define ptx_kernel void @k() "\\F4" { ret void }')
    run(system_tool("llvm-as-22", "llvm-22"), "k.ll", cwd=project.folder)
    assert "k.bc is truncated, damaged or invalid" in project.refusal("k.bc")
