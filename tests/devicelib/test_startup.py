"""How programs and kernels start, stop and share the library between threads."""

from array import array
from pathlib import Path

import pytest
from support import CUDA12, KERNEL, Project

from ptxtool.run import KernelError, launch

LIFE = r"""
#include <assert.h>
#include <gpuintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *how;
#define IS(word) (!strcmp(how, word))

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor(101))) static void last(void) { puts("last"); }
__attribute__((destructor(200))) static void before_last(void) { puts("before last"); }
static void late(void) { puts("late"); }
static void quick(void) { puts("quick"); }
static void handler(void) {
  puts("handler");
  atexit(late);
  if (IS("replace")) _Exit(4);
}

int main(int argc, char **argv) {
  how = argv[1];
  if (__gpu_thread_id_x()) return IS("others fail") ? 8 : 0;
  atexit(handler);
  at_quick_exit(quick);
  fprintf(stderr, "%s\n", getenv("GREETING"));
  if (IS("exit")) exit(5);
  if (IS("others fail")) {
    extern volatile int __ptxtool_exit[2];
    while (!__ptxtool_exit[1]) {} /* until another thread has returned */
    exit(0);
  }
  if (IS("quick")) quick_exit(6);
  if (IS("abort")) abort();
  assert(!IS("assert"));
  return 3;
}
"""
ORDERLY = ["handler", "late", "before last", "last"]


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("life")).program("life.c", LIFE)


@pytest.mark.parametrize(
    ("how", "status", "ending"),
    [
        ("return", 3, ORDERLY),
        ("exit", 5, ORDERLY),
        ("others fail", 8, ORDERLY),
        ("replace", 4, ["handler"]),
        ("quick", 6, ["quick"]),
        ("abort", 134, []),
        ("assert", 134, []),
    ],
)
@pytest.mark.gpu_kit("library")
def test_a_programs_life(project, life, how, status, ending):
    command = ["run", "--device", "cpu", "--threads", "2", life, how]
    done = project.ptxtool(*command, env={"GREETING": "hello"}, status=status)
    assert done.stdout.splitlines() == ["first", "second", *ending]
    assert "hello\n" in done.stderr
    assert ('!IS("assert")' in done.stderr) == (how == "assert")


CROWD = r"""
#include <errno.h>
#include <gpuintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <mutex>

static int initialisations, total;
static std::mutex mutex;
struct Report { ~Report() { printf("total %d after %d\n", total, initialisations); } } report;

int main() {
  int thread = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  static int shared = ++initialisations;
  int at_start = errno;
  strtol(thread % 2 ? "99999999999999999999" : "1", nullptr, 10);
  __gpu_sync_threads();
  printf("%d: %.1f %d %d\n", thread, thread / 2.0, at_start, errno == ERANGE);
  std::lock_guard<std::mutex> guard(mutex);
  total += shared;
}
"""


@pytest.mark.gpu_kit("library")
def test_many_threads_share_the_library(project):
    program = project.program("crowd.cpp", CROWD)
    *lines, last = project.ptxtool(
        "run", "--blocks", 3, "--threads", 40, program
    ).stdout.splitlines()
    assert sorted(lines) == sorted(f"{n}: {n / 2} 0 {n % 2}" for n in range(120))
    assert last == "total 120 after 1"


def test_the_library_assembles_for_the_oldest_gpu(project):
    target = ["--arch", "60", "--cuda-path", CUDA12]
    image = project.link("crowd.cubin", project.compile("crowd.cpp", CROWD, *target), *target)
    assert b"before sm_70" in image.read_bytes()


FATAL = r"""
#include <vector>
struct Base {
  Base *volatile self = this;
  Base() { self->pure(); }
  virtual void pure() = 0;
};
struct Derived : Base { void pure() override {} };
struct Other { virtual ~Other() {} };
int main(int argc, char **argv) {
  Other other, *volatile opaque = &other;
  switch (argv[1][0]) {
  case 'a': return std::vector<int>(2).at(argc);
  case 'n': argv[0] = new char[(1UL << 50) * argc]; break;
  case 'p': Derived(); break;
  case 'c': dynamic_cast<Derived &>(*opaque).pure();
  }
}
"""


@pytest.mark.parametrize("flags", [[], ["-fno-exceptions"]])
@pytest.mark.gpu_kit("library")
def test_what_would_throw_aborts_with_a_message(project, flags):
    program = project.program("fatal.cpp", FATAL, *flags)
    reasons = {"at": "out_of_range", "new": "bad_alloc", "pure": "pure virtual", "cast": "bad_cast"}
    for how, reason in reasons.items():
        assert reason in project.ptxtool("run", program, how, status=134).stderr


@pytest.mark.parametrize(("call", "build_type"), [("exit(0)", "Release"), ("abort()", "Debug")])
@pytest.mark.gpu_kit("faults")
def test_stopping_a_kernel_fails_its_launch(project, call, build_type):
    source = f"#include <stdlib.h>\n{KERNEL} void k(void) {{ {call}; }}"
    image = project.link("k.fatbin", project.compile("k.c", source), "--build-type", build_type)
    with pytest.raises(KernelError, match="trap"):
        launch(image, "k", device="cpu")


def test_a_kernel_prints_at_once_and_pays_for_no_errno_stream_or_heap(project, capfd):
    source = f"""#include <stdio.h>
    {KERNEL} void k(int *n) {{ *n = printf("%zu, no newline", sizeof *n); }}"""
    image = project.link("k.ptx", project.compile("k.c", source))
    length = array("i", [0])
    launch(image, "k", length)
    assert (capfd.readouterr().out, length[0]) == ("4, no newline", 13)
    for cost in (".shared", "malloc", ".callprototype"):
        assert cost not in image.read_text()


PLAIN = rf"""int printf(const char *, ...);
{KERNEL} void k(int n) {{
  printf("%-3d|%5.2f|%llx|%c|%s|%%\n", n, n / 3.0, -1LL, 'c', "text");
}}"""


@pytest.mark.parametrize("build_type", ["Release", "Debug"])
def test_a_plain_printf_goes_straight_to_the_driver(project, capfd, build_type):
    policy = ["--build-type", build_type]
    image = project.link("k.ptx", project.compile("k.c", PLAIN, *policy), *policy)
    launch(image, "k", 7)
    assert capfd.readouterr().out == "7  | 2.33|ffffffffffffffff|c|text|%\n"
    assert len(image.read_text().splitlines()) < 600


def test_a_plain_printf_still_gives_way_to_the_users(project, capfd):
    own = 'int puts(const char *); int printf(const char *format, ...) { return puts("mine"); }'
    launch(
        project.link("k.ptx", project.compile("k.c", PLAIN), project.compile("own.c", own)), "k", 7
    )
    assert capfd.readouterr().out == "mine\n"


def test_threads_that_share_the_library_do_not_race(project):
    text = (Path(__file__).parent / "programs" / "together.cpp").read_text()
    program = project.program("together.cpp", text, "-std=c++20")
    for case in range(9):
        project.ptxtool("run", "--blocks", 2, "--threads", 40, program, case)
