"""The link takes what build systems pass to a Unix linker."""

import numpy as np
import pytest
from support import KERNEL

from ptxtool.run import launch

EMPTY = f"{KERNEL} void k(void) {{}}"


def test_harmless_flags_change_nothing(project):
    built = project.compile("k.c", EMPTY)
    flags = """-O2 -g -flto=thin -fPIC -Wall -DNDEBUG -I inc -std=c17 --target=nvptx64-nvidia-cuda
        -static -Wl,--gc-sections,--start-group -lm -lc -Wl,--end-group -Xlinker --as-needed
        -Wl,-z,defs -nogpulib --cuda-feature=+ptx63 -pthread -Wl,--suppress-stack-size-warning"""
    plain = project.link("a.cubin", built, "--arch=80").read_bytes()
    assert project.link("b.cubin", built, "-march=sm_80", *flags.split()).read_bytes() == plain


def test_llvm_options_reach_llvm(project):
    built = project.compile("k.c", f"{KERNEL} void k(float *p) {{ p[0] /= p[1]; }}")
    assert "div.rn" in project.link("k.ptx", built).read_text()
    assert "div.full" in project.link("k.ptx", built, "-Wl,-mllvm,-nvptx-prec-divf32=1").read_text()


def test_nostdlib_keeps_our_library_out(project):
    source = f"#include <string.h>\n{KERNEL} void k(char *p) {{ *p = strlen(p); }}"
    said = project.refusal(project.compile("k.c", source), "-nostdlib")
    assert "undefined symbol: strlen" in said and "-nostdlib" in said


def test_a_sysroot_replaces_our_library_and_start_up_code(project):
    start = (
        f"int main(); {KERNEL} void _start(int c, char **v, char **e, int *s) {{ *s = main(); }}"
    )
    start += f"{KERNEL} void _begin(int c, char **v, char **e) {{}} {KERNEL} void _end(void) {{}}"
    (project.folder / "root/lib").mkdir(parents=True)
    (project.folder / project.compile("crt1.c", start)).rename(project.folder / "root/lib/crt1.o")
    project.archive("root/lib/libc.a", project.compile("rand.c", "int rand(void) { return 4; }"))
    source = "int n; __attribute__((constructor)) void setup(void) { n = *(volatile int *)&n + 3; }"
    project.write("root/include/nvptx64-nvidia-cuda/own.h", "int rand(void);")
    source += "\n#include <own.h>\nint main() { return rand() + n; }"
    built = project.compile("main.c", source, "--", "--sysroot", "root")
    program = project.link("program", built, "--sysroot", "root")
    project.ptxtool("run", "--device=cpu", program, status=7)
    other = project.compile("other.c", "int getchar(void); int main() { return getchar(); }")
    assert "undefined symbol: getchar" in project.refusal(other, "--sysroot=root", output="other")


@pytest.mark.parametrize("declared", ["*%s", "%s[]"], ids=["pointers", "arrays"])
def test_start_up_code_may_declare_the_tables_either_way(project, declared):
    bounds = ", ".join(declared % f"__init_array_{end}" for end in ("start", "end"))
    source = f"""typedef void (*F)(void); extern F {bounds}; volatile int n = 1;
    __attribute__((constructor(200))) static void second(void) {{ n *= 5; }}
    __attribute__((constructor(101))) static void first(void) {{ n += 2; }}
    {KERNEL} void _start(int *p) {{
      for (F *f = __init_array_start; f != __init_array_end; f++) (*f)();
      *p = n;
    }}"""
    out = np.zeros(1, np.int32)
    launch(
        project.link("k.ptx", project.compile("k.c", source), "-nostdlib"),
        "_start",
        out,
        device="cpu",
    )
    assert out[0] == 15


def test_a_users_memcpy_does_not_come_to_call_itself(project):
    loop = "for (unsigned long i = 0; i < n; i++) ((char *)d)[i] = ((const char *)s)[i];"
    own = f"void *memcpy(void *restrict d, const void *restrict s, unsigned long n) {{ {loop} return d; }}"
    source = f"void *memcpy(); {KERNEL} void k(char *p, long n) {{ void *(*volatile f)() = memcpy; f(p, p + 2, n); }}"
    inputs = [
        project.compile("memcpy.c", own),
        project.compile("k.c", source, "--", "-w", "-fno-builtin"),
    ]
    data = np.arange(4, dtype=np.uint8)
    launch(project.link("k.ptx", *inputs, "-nostdlib"), "k", data, 2, device="cpu")
    assert list(data) == [2, 3, 2, 3]


def test_a_depfile_lists_what_was_read(project):
    library = project.archive("libmy $1.a", project.compile("k.c", EMPTY))
    project.link("k.ptx", "-L.", "-lmy $1", "-uk", "--depfile=k.d")
    escaped = str(project.folder / library).replace(" ", "\\ ").replace("$", "$$")
    assert (project.folder / "k.d").read_text() == f"k.ptx: \\\n  {escaped}\n"
