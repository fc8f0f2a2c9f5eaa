"""One clear error, no traceback, and nothing lost."""

import random
import tarfile

import pytest
from support import KERNEL, run

EMPTY = f"{KERNEL} void k(void) {{}}"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["absent.o"], 1, ["absent.o", "No such file"]),
        (["k.c"], 1, ["k.c", "ptxtool compile"]),
        (["."], 1, ["Is a directory"]),
        (["-lnothing"], 1, ["libnothing.a", "-L"]),
        (["--arch", "sm_81"], 1, ["sm_81", "80 86"]),
        (["--arch", "ampere"], 1, ["ampere"]),
        (["--build-type", "Relase"], 1, ["did you mean 'Release'"]),
        (["--export", "nothing"], 1, ["nothing", "--export"]),
        (["-mllvm", "-no-such-option"], 1, ["-no-such-option"]),
        (["--arch", "80;90"], 2, [".fatbin"]),
        (["--remark"], 2, ["did you mean '--remarks'"]),
        (["-shared"], 2, ["no shared libraries"]),
        (["-j", "0"], 2, ["positive"]),
    ],
)
def test_one_clear_error(project, arguments, status, words):
    said = project.refusal(project.compile("k.c", EMPTY), *arguments, status=status)
    assert said.count("error:") == 1
    assert all(word in said for word in words), said


def test_host_objects(project):
    project.write("host.c", "int f(void) { return 1; }")
    run("cc", "-c", "host.c", cwd=project.folder)
    assert "host.o is a host object" in project.refusal("host.o")
    assert "libhost.a holds only host" in project.refusal(project.archive("libhost.a", "host.o"))


def test_bitcode_of_a_newer_llvm(project):
    def fields(*pairs):
        number, width = 0, 0
        for value, bits in pairs:
            number, width = number | value << width, width + bits
        return number.to_bytes(-(-width // 32) * 4, "little")

    # An identification block whose producer is "LLVM99", before a module that LLVM cannot read.
    characters = [part for c in b"LLVM99" for part in ((c & 31 | 32, 6), (c >> 5, 6))]
    body = fields((3, 5), (1, 6), (6, 6), *characters, (0, 5))
    identification = fields((1, 2), (13, 8), (5, 4)) + fields((len(body) // 4, 32)) + body
    module = (
        fields((1, 2), (8, 8), (3, 4))
        + fields((1, 32))
        + fields((3, 3), (1, 6), (1, 6), (9, 6), (0, 3))
    )
    (project.folder / "new.o").write_bytes(b"BC\xc0\xde" + identification + module)
    assert "new.o is bitcode of LLVM 99" in project.refusal("new.o")


def test_cut_and_damaged_files_are_named(project):
    whole = (project.folder / project.compile("k.c", EMPTY)).read_bytes()
    archive = (project.folder / project.archive("libk.a", "k.c.o")).read_bytes()
    cuts = {f"cut{n}.o": whole[:n] for n in (0, 3, 4, 40, len(whole) // 2)}
    cuts |= {f"cut{n}.a": archive[:n] for n in (20, 70, len(archive) - 50)}
    for name, data in cuts.items():
        (project.folder / name).write_bytes(data)
        assert name in project.refusal(name)
    rng = random.Random(1)
    for number in range(30):
        at = rng.randrange(40, len(whole) // 2)
        (project.folder / f"hit{number}.o").write_bytes(
            whole[:at] + rng.randbytes(24) + whole[at + 24 :]
        )
    said = project.refusal(*project.folder.glob("hit*.o"))
    assert all("hit" in line for line in said.splitlines() if "error:" in line)


def test_a_mistake_in_ir_has_its_line(project):
    project.write("k.ll", "define void @f() {\n  ret i32 1\n}")
    assert "k.ll:2:7: value doesn't match" in project.refusal("k.ll")


def test_a_failed_link_leaves_the_old_output_and_no_scratch_files(project):
    output = project.link("k.cubin", project.compile("k.c", EMPTY))
    before = output.read_bytes()
    bad = project.compile("bad.c", f'{KERNEL} void k(void) {{ __asm__("nonsense;"); }}')
    scratch = project.folder / "scratch"
    scratch.mkdir()
    files = set(project.folder.iterdir())
    project.ptxtool("link", bad, "-o", output, status=1, env={"TMPDIR": scratch})
    assert output.read_bytes() == before
    assert set(project.folder.rglob("*")) == files


def test_an_input_is_never_overwritten(project):
    source = project.write("k.ll", "define ptx_kernel void @k() { ret void }")
    assert "also the input" in project.ptxtool("link", source, "-o", "k.ll", status=1).stderr
    assert source.read_text().startswith("define")


def test_an_output_that_cannot_be_written_is_refused_before_the_work(project):
    (project.folder / "k.ptx").mkdir()
    for output, cause in ("k.ptx", "it is a folder"), ("none/k.ptx", "there is no folder"):
        assert cause in project.ptxtool("link", "absent.o", "-o", output, status=1).stderr


def test_a_name_without_a_suffix_needs_a_main(project):
    assert ".fatbin" in project.refusal(project.compile("k.c", EMPTY), output="k.fatbim")


def test_a_crash_in_llvm_names_the_function_and_can_be_repeated(project):
    project.write(
        "k.ll",
        """
        define void @innocent(ptr %p) noinline { store i32 1, ptr %p
          ret void }
        define void @culprit(ptr %p, i64 %x) noinline {
          %surface = call i64 asm "mov.b64 $0, $1;", "=l,l"(i64 %x)
          call void @llvm.nvvm.sust.b.1d.i32.trap(i64 %surface, i32 0, i32 1)
          ret void }
        define ptx_kernel void @k(ptr %p, i64 %x) { call void @innocent(ptr %p)
          call void @culprit(ptr %p, i64 %x)
          ret void }""",
    )
    said = project.refusal("k.ll", "--arch", "80", output="k.cubin", status=70)
    assert "LLVM failed in culprit" in said and "called from kernel k" in said
    with tarfile.open(project.folder / "k.cubin.reproducer.tar.gz") as archive:
        archive.extractall(project.folder / "elsewhere", filter="data")
    again = run(project.folder / "elsewhere/reproducer/link.sh", status=70)
    assert "LLVM failed in culprit" in again.stderr
