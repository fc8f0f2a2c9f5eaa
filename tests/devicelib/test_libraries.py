"""Building the libraries on first use, and what the linker is told about them."""

import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite.binding as llvm
import pytest
from support import KERNEL, ROOT, run

from ptxtool.devicelib.build import built
from ptxtool.devicelib.libraries import (
    FOR_PROGRAMS,
    SOURCE_DIR,
    libraries_for,
    library_of,
    unavailable_reason,
)
from ptxtool.devicelib.symbols import listed_name
from ptxtool.toolkit.zig import zig_lib

LIBRARIES = sorted(table.parent.name for table in SOURCE_DIR.glob("*/symbols.txt"))
FROM_THE_LINKER = ("llvm.", "__nv_", "__ptxtool_driver_", "__assertfail")


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_table_lists_what_the_archive_defines(library, tmp_path):
    """When this fails after a source was added, the difference is what symbols.txt lacks."""
    archive = built(SOURCE_DIR / library, f"lib{library}.a")
    run(zig_lib().parent / "zig", "ar", "x", archive, cwd=tmp_path)
    defined, needed = set(), set()
    for member in tmp_path.iterdir():
        module = llvm.parse_bitcode(member.read_bytes())
        for value in [*module.functions, *module.global_variables]:
            if value.linkage.name in ("external", "weak_any", "weak_odr"):
                (needed if value.is_declaration else defined).add(value.name)
    listed = (SOURCE_DIR / library / "symbols.txt").read_text().split()
    assert {listed_name(name) for name in defined} == set(listed)
    assert {library_of(name, [library]) for name in defined} == {library}
    for name in needed:
        is_ours = name.startswith(FROM_THE_LINKER) or library_of(name, FOR_PROGRAMS)
        assert is_ours or unavailable_reason(name)


def test_unknown_names_build_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PTXTOOL_CACHE_DIR", str(tmp_path))
    names = ["prinft", "fopen", "vprintf", "__cxa_throw", "_Z5scalef", "_ZSt", "_ZTI5Shape", ""]
    assert libraries_for(names) == []
    assert not list(tmp_path.iterdir())


def test_only_what_we_lack_has_a_reason():
    assert [unavailable_reason(name) for name in ("prinft", "strlen")] == [None, None]
    assert "leaves it out" in unavailable_reason("hsearch")


def build_in_a_new_process(cache, cwd):
    code = """from ptxtool.devicelib import libraries
print(libraries.__file__, *libraries.libraries_for(["erf"]), sep="\\n")"""
    # Without site, so that an editable install cannot redirect the import to the checkout.
    env = {"PTXTOOL_CACHE_DIR": cache, "PYTHONPATH": sysconfig.get_path("purelib")}
    done = run(sys.executable, "-S", "-c", code, cwd=cwd, env=env)
    return done.stderr, *map(Path, done.stdout.splitlines())


def test_simultaneous_first_uses_build_once(tmp_path):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(build_in_a_new_process, [tmp_path] * 3, [ROOT] * 3))
    assert sum("building" in notice for notice, _, _ in results) == 1
    assert {archive for _, _, archive in results} == set(tmp_path.rglob("*.a"))


def test_an_archive_does_not_depend_on_where_we_are_installed(tmp_path):
    elsewhere = tmp_path / "é space"
    shutil.copytree(ROOT / "ptxtool", elsewhere / "ptxtool")
    _, _, first = build_in_a_new_process(tmp_path / "first", ROOT)
    _, module, second = build_in_a_new_process(tmp_path / "second", elsewhere)
    assert module.is_relative_to(elsewhere)
    assert (first.parent.name, first.read_bytes()) == (second.parent.name, second.read_bytes())


@pytest.mark.parametrize(
    ("name", "code", "reason"),
    [
        ("k.c", '#include <stdio.h>\nvoid f(void) { fopen("data", "r"); }', "no files"),
        ("k.c", '#include <stdlib.h>\nvoid f(void) { system("ls"); }', "no processes"),
        ("k.cpp", "#include <thread>\nvoid f() { std::thread([] {}).join(); }", "start threads"),
    ],
)
def test_what_a_gpu_cannot_do_is_refused_only_where_it_is_reached(project, name, code, reason):
    project.link("unreached.cubin", project.compile(name, f"{code}\n{KERNEL} void k() {{}}"))
    assert reason in project.refusal(project.compile(name, f"{code}\n{KERNEL} void k() {{ f(); }}"))


def test_the_library_calls_a_programs_own_allocator(project):
    source = r"""
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    static int allocations;
    extern "C" void *malloc(size_t size) {
      alignas(16) static char arena[4][64];
      return arena[allocations++];
    }
    extern "C" void free(void *) {}
    void *operator new(size_t size) { return allocations++, malloc(size); }
    int main() {
      void *volatile kept[] = {strdup("copy"), calloc(1, 8), new char[3]};
      return allocations;
    }"""
    project.ptxtool("run", project.program("own.cpp", source, "-fno-builtin"), status=4)
