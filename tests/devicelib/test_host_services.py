"""What a program gets from its host, and what a module of kernels does not."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from cmake_support import Tree, toolchain
from support import DEVICES, KERNEL, SCRIPTS

PROGRAMS = Path(__file__).parent / "programs"
HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in ("errno", "fcntl", "gpuintrin", "signal", "stdio", "stdlib", "unistd")
)


@contextmanager
def started(program, *options):
    command = [SCRIPTS / "ptxtool", "run", "--quiet", *options, program]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=program.parent, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@DEVICES
@pytest.mark.gpu_kit("host services")
def test_many_threads_read_and_write_at_once(project, device):
    program = project.program("many.c", (PROGRAMS / "many_files.c").read_text())
    threads = range(3 * 40)
    options = f"--device={device}", "--blocks=3", "--threads=40"
    numbers = " ".join(str(1000 + each) for each in threads)
    done = project.ptxtool("run", *options, program, stdin=numbers)
    assert sorted(done.stderr.splitlines()) == sorted(f"error {each}" for each in threads)
    assert sorted(done.stdout.splitlines()) == [f"out {1000 + each}" for each in threads]
    lines = (project.folder / "all.txt").read_text().splitlines()  # flushed by the program's end
    assert sorted(lines) == sorted(f"thread {each} has {each + 5}" for each in threads)


@DEVICES
def test_output_appears_as_it_is_written_and_an_interrupt_ends_the_wait(project, device):
    main = r"""int main(void) {
      for (int number; printf("next?\n"), scanf("%d", &number) == 1;) printf("%d\n", 2 * number);
    }"""
    with started(project.program("ask.c", HEADERS + main), f"--device={device}") as process:
        assert process.stdout.readline() == "next?\n"
        print(21, file=process.stdin, flush=True)
        assert [process.stdout.readline() for _ in range(2)] == ["42\n", "next?\n"]
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT


@DEVICES
@pytest.mark.parametrize(
    ("ending", "status"), [("*(volatile int *)8 = 1", 1), ("abort()", 134), ("exit(3)", 3)]
)
@pytest.mark.gpu_kit("host services")
def test_a_thread_that_fails_with_a_stream_locked_leaves_none_waiting(
    project, device, ending, status
):
    main = f"""static FILE *file;
    __attribute__((constructor)) static void begin(void) {{ file = fopen("log", "w"); }}
    int main(void) {{
      flockfile(file);
      puts("locked");
      if (__gpu_thread_id_x() == 7) {ending};
      funlockfile(file);
    }}"""
    program = project.program("fail.c", HEADERS + main)
    options = f"--device={device}", "--blocks=2", "--threads=64"
    assert "locked" in project.ptxtool("run", *options, program, status=status, timeout=60).stdout


def test_trying_a_locked_stream_does_not_wait(project):
    main = """FILE *file;
    __attribute__((constructor)) void begin(void) { file = tmpfile(); }
    int main(void) {
      int is_first = !__gpu_thread_id_x(), wrong = is_first && ftrylockfile(file) | ftrylockfile(file);
      __gpu_sync_threads();
      wrong |= !is_first && !ftrylockfile(file);
      __gpu_sync_threads();
      if (is_first) funlockfile(file), funlockfile(file);
      __gpu_sync_threads();
      if (!is_first) wrong |= ftrylockfile(file), funlockfile(file);
      return wrong;
    }"""
    project.ptxtool("run", "--threads=2", project.program("t.c", HEADERS + main), timeout=60)


def test_a_program_cannot_reach_the_loaders_own_descriptors(project):
    main = """int main(void) {
      for (int file = 3; file < 100; file++) if (!close(file)) return 1;
      close(2);
      *(volatile int *)8 = open("reused", O_CREAT | O_WRONLY, 0600);
    }"""
    done = project.ptxtool("run", "--device=cpu", project.program("c.c", HEADERS + main), status=1)
    assert "invalid write" in done.stderr
    assert (project.folder / "reused").read_text() == ""


def test_what_a_gpu_cannot_do_fails_when_it_is_called(project):
    main = r"""int main(void) {
      int child = fork(), why = errno;
      printf("%d %d %d %d %d\n", child, why == ENOSYS, signal(SIGINT, SIG_IGN) == SIG_ERR,
             system(0), isatty(1));
      printf("%d\n", getpid());
      return raise(SIGTERM);
    }"""
    with started(project.program("absent.c", HEADERS + main)) as process:
        assert process.communicate()[0] == f"-1 1 1 0 0\n{process.pid}\n"
        assert process.returncode == 128 + signal.SIGTERM


def test_a_program_with_no_input_or_output_has_no_client(project):
    def ptx(body):
        built = project.compile("p.c", f"{HEADERS}int main(int n, char **v) {{ return {body}; }}")
        return project.link("p.ptx", built).read_text()

    assert "__ptxtool_host" in ptx("remove(v[1])")
    assert "__ptxtool_host" not in ptx("atoi(v[1]) + !malloc(n)")


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("getpid();", "no processes"),
        ("signal(SIGINT, SIG_IGN);", "signals"),
        ('open("data", O_RDONLY);', "a module of kernels has no files"),
        ("static _Thread_local int own; *(volatile int *)&own = 1;", "which is thread_local"),
    ],
)
def test_a_module_has_no_host(project, statement, reason):
    built = project.compile("k.c", f"{HEADERS}{KERNEL} void k(void) {{ {statement} }}")
    assert reason in project.refusal(built)


def test_configure_checks_tell_what_works(tmp_path):
    tree = Tree(tmp_path)
    tree.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.25)
        project(checks C)
        include(CheckFunctionExists)
        include(CheckSymbolExists)
        foreach(name fopen fork)
          check_function_exists(${name} function_${name})
          check_symbol_exists(${name} "stdio.h;unistd.h" symbol_${name})
          message("${name}=${function_${name}}${symbol_${name}}.")
        endforeach()
        add_executable(own own.c)""",
    )
    tree.write("value.h", "#define VALUE 4\n")
    tree.write(
        "own.c", '#include "value.h"\n_Thread_local int x = VALUE;\nint main() { return x; }'
    )
    said = tree.configure(*toolchain())
    assert "fopen=11." in said and "fork=." in said
    for value in 4, 9:  # the second compile of a thread_local keeps its headers known
        tree.write("value.h", f"#define VALUE {value}\n")
        tree.build()
        assert subprocess.call([SCRIPTS / "ptxtool", "run", tree.output("own")]) == value
    assert "no work to do" in tree.build()


@DEVICES
@pytest.mark.gpu_kit("host services")
def test_no_output_is_lost_when_every_thread_calls_exit(project, device):
    main = r"""static FILE *out;
    __attribute__((constructor)) static void begin(void) { out = fopen("out.txt", "w"); }
    int main(void) { fprintf(out, "thread %u\n", __gpu_thread_id_x()); exit(0); }"""
    program = project.program("exit.c", HEADERS + main)
    project.ptxtool("run", f"--device={device}", "--threads=64", program)
    assert len(set((project.folder / "out.txt").read_text().splitlines())) == 64


@pytest.mark.parametrize("printing", ['printf("%d\\n", count)', 'fputs("text", stdout)'])
def test_a_full_disk_is_noticed(project, printing):
    main = f"int main(int count, char **words) {{ {printing}; return fflush(stdout) || ferror(stdout); }}"
    program = project.program("full.c", HEADERS + main)
    for output, status in ("/dev/null", 0), ("/dev/full", 1):
        with open(output, "w") as stream:
            assert subprocess.call([SCRIPTS / "ptxtool", "run", program], stdout=stream) == status


def test_reopening_a_file_to_append_keeps_what_it_has(project):
    main = """int main(void) {
      FILE *file = fopen("log", "r+");
      return !freopen(NULL, "a", file) || fputs(" and more", file) < 0; }"""
    log = project.write("log", "kept")
    project.ptxtool("run", project.program("again.c", HEADERS + main))
    assert log.read_text() == "kept and more"
