"""clang links CUDA programs with the flags of `ptxtool config --offload-link-flags`."""

import os
import shutil
from array import array

import pytest
from offload_support import CUDART, Offload, Program, clang, device, flags
from reading import cuobjdump, dwarf_entries, section_names, source_lines, symbols
from support import ROOT, SCRIPTS, run, system_tool

MAIN = """
__device__ int twice(int);
extern "C" __global__ void first(int *out) { *out = twice(*out); }
int main() {}
"""
TWICE = "__device__ int twice(int x) { int doubled = 2 * x; return doubled; }"
USED = 'extern "C" __global__ void used(int *out) { *out = 5; }\nextern "C" void call() {}'
# It could not be linked, as the host's linker would find if it took it.
UNUSED = '__device__ void absent(); extern "C" __global__ void unused() { absent(); }'


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    work = Offload(tmp_path_factory.mktemp("objects"))
    work.cuda("main", MAIN, gpus=(80, 90))
    work.cuda("twice", TWICE, "-O0", "-g", gpus=(80, 90))
    work.library("libk.a", work.cuda("used", USED), work.cuda("unused", UNUSED))
    work.host("host", "void call(void); int main(void) { call(); }")
    return work.folder


@pytest.fixture
def work(built, tmp_path):
    return Offload(shutil.copytree(built, tmp_path / "é x"))


def result(program, kernel, value=21):
    out = array("i", [value])
    with program.on_the_cpu() as module:
        module.launch(kernel, out)
    return out[0]


def test_a_debug_object_links_into_optimised_code_for_each_gpu(work):
    stock = clang(22, "clang++"), "--offload-link", flags("cuda")[4], "main.o", "twice.o", *CUDART
    assert "Optimized debugging not supported" in work.tool(*stock, status=1).stderr
    program = work.app("main.o", "twice.o")
    assert program.registered() == {"first"}
    assert list(program.cubins()) == ["sm_80", "sm_90"]
    assert result(program, "first") == 42


def test_options_of_ptxtool_link_reach_the_device_link(work):
    program = work.app("main.o", "twice.o", *device("--build-type", "debug", "--arch=86-real"))
    assert "doubled" in dict(dwarf_entries(program.cubins()["sm_86"], "DW_TAG_variable"))
    assert ".entry" not in program.ptx()
    said = work.link_line("main.o", "twice.o", *device("--remark"), output="no", status=2)
    assert "did you mean '--remarks'" in said


def test_a_line_that_compiles_too_passes_all_its_flags_down(work):
    compiling = *flags("cuda"), "--offload-arch=sm_80", "-nogpuinc", "-nogpulib", "main.cu"
    extra = "-g", "-Rpass=inline", "-fuse-ld=lld", "-Xcuda-ptxas", "-v"
    said = work.link_line(*compiling, "twice.o", *extra, "-Wno-error")
    assert "ptxas does not get -v" in said
    assert ".debug_info" in section_names(Program(work.folder / "app").cubins()["sm_80"])


@pytest.mark.parametrize(
    "words",
    [
        ["libk.a"],
        ["-L.", "-lk", "-s", "-Wl,--gc-sections"],
        ["script.ld", "-fuse-ld=lld"],
        ["-shared", "-Wl,-u,call", "libthin.a"],
    ],
)
def test_an_archive_gives_the_device_code_of_the_members_that_the_host_takes(work, words):
    work.write("script.ld", "/* INPUT(none.a) */ GROUP ( libk.a )")
    work.library("libthin.a", "used.o", "unused.o", flags="rcsT")
    program = work.app(*["host.o"] * ("-shared" not in words), *words)
    assert program.registered() == {"used"}
    assert result(program, "used") == 5


def test_a_whole_archive_gives_all_its_members(work):
    whole = "-Wl,--push-state,--whole-archive", "libk.a", "-Wl,--pop-state"
    said = work.link_line("host.o", *whole, status=1)
    assert "undefined symbol: absent()" in said
    assert "libk.a(unused.o)" in said


def test_an_archive_that_nothing_needs_adds_no_image(work):
    program = work.app(work.host("alone", "int main(void) {}"), "libk.a", *device("--remarks"))
    assert ".nv_fatbin" not in section_names(program.path)


def test_host_lto_hides_no_device_code(work):
    namesake = work.host("namesake", "int _Z5twicei(int x) { return 0; }", "-flto")
    members = namesake, work.cuda("used", USED, "-flto"), work.cuda("twice", TWICE, "-flto")
    words = work.cuda("main", MAIN, "-flto"), work.library("liblto.a", *members), "-Wl,-u,call"
    program = work.app(*words, "-flto", "-fuse-ld=lld")
    assert program.registered() == {"first", "used"}
    assert result(program, "first") == 42


def test_the_program_is_for_the_gpus_that_all_objects_have(work):
    said = work.link_line("main.o", work.cuda("twice", TWICE, gpus=(90,)))
    assert "no code for sm_80, because twice.o has none" in said
    assert list(Program(work.folder / "app").cubins()) == ["sm_90"]


def test_registered_names_stay_and_their_values_are_not_folded(work):
    text = """
    static __device__ int hidden = 1;
    namespace { __constant__ int unnamed = 10; }
    template <int N> __device__ int numbered = N;
    __device__ int untouched;
    template <class T> __global__ void instance(T *) {}
    static __global__ void internal(int *out) { *out = hidden + unnamed + numbered<100>; }
    void *kept[] = {(void *)internal, (void *)instance<char>};
    void *addresses(int i) { return i > 1 ? &hidden : i ? &unnamed : &numbered<100>; }
    int main() {}
    """
    program = work.app(work.cuda("names", text, "-fvisibility=hidden"))
    names = program.registered()
    assert len(names) == 6

    def spelt(word):
        return next(name for name in names if word in name)

    out = array("i", [0])
    with program.on_the_cpu() as module:
        for word, value in (("hidden", 2), ("unnamed", 30), ("numbered", 400)):
            module.write(spelt(word), array("i", [value]))
        module.launch(spelt("internal"), out)
    assert out[0] == 432


def test_a_registered_kernel_without_device_code_is_refused(work):
    text = "#ifndef __CUDA_ARCH__\n__global__ void lost() {}\n#endif\nint main() {}"
    assert "the host registers lost()" in work.link_line(work.cuda("lost", text), status=1)
    assert not (work.folder / "app").exists()


def test_a_program_without_kernels_links_quietly(work):
    work.app(work.cuda("none", "int main() {}"))


def test_machine_code_links_with_bitcode_within_its_generation(work):
    machine = work.cuda("twice", TWICE, "-fno-offload-lto")
    program = work.app("main.o", machine, *device("--arch=86"))
    assert "_Z5twicei" in symbols(program.cubins()["sm_86"])
    said = work.link_line("main.o", machine, *device("--arch=90"), status=1)
    assert "twice.o holds machine code for sm_80, which sm_90 cannot run" in said


def test_the_heap_and_printf_are_the_drivers_and_cudadevrt_links(work):
    text = """
    #include <stdio.h>
    extern "C" __global__ void heap(void **out) { printf("%p", *out = malloc(8)); }
    extern "C" __global__ void parent(void **out) { heap<<<1, 1>>>(out); }
    int main() {}
    """
    built = work.cuda("calls", text, headers=True)
    for words in ([], device("-lcudadevrt")):
        program = work.app(built, *words)
        assert program.registered() == {"heap", "parent"}
    cubin = program.cubins()["sm_80"]
    assert "__cudaCDP2LaunchDevice" in symbols(cubin)
    assert not {"malloc", "vprintf"} & set(symbols(cubin))
    assert {"malloc", "vprintf"} <= set(cuobjdump("-symbols", cubin).split())


def test_code_for_another_vendor_is_not_dropped(work):
    packager = system_tool("llvm-offload-binary-22", "llvm-22")
    work.tool(packager, "-o", "amd", "--image=file=host.o,triple=amdgcn-amd-amdhsa,kind=openmp")
    other = work.host("other", "", "-Xclang", "-fembed-offload-object=amd")
    said = work.link_line("main.o", "twice.o", other, status=1)
    assert "other.o has code for amdgcn-amd-amdhsa too" in said


def test_the_hosts_errors_are_the_host_linkers(work):
    assert "undefined reference to `main'" in work.link_line("libk.a", "-Wl,-u,call", status=1)


def test_the_flags_work_from_an_installation_with_spaces_and_without_a_cache(work):
    prefix = work.folder / "my env"
    shutil.copytree(ROOT / "toolchains", prefix / "share" / "PyPTX" / "toolchains")
    (prefix / "bin").mkdir()
    ptxtool = shutil.copy(SCRIPTS / "ptxtool", prefix / "bin")
    cache = work.folder / "cache"
    printed = run(ptxtool, "config", "--offload-link-flags", env={"PTXTOOL_CACHE_DIR": cache})
    assert "my env" in printed.stdout
    work.write("flags", printed.stdout)
    shutil.rmtree(cache, ignore_errors=True)
    words = clang(22, "clang++"), "@flags", "host.o", "libk.a", *CUDART, "-o", "app"
    work.tool(*words, env={"PATH": os.defpath, "PTXTOOL_CACHE_DIR": cache})
    assert ".entry used" in Program(work.folder / "app").ptx()


@pytest.mark.parametrize("own", [[], ["-g"]])
def test_the_printed_flags_give_source_lines(work, own):
    built = work.cuda("k", "__global__ void k(int *p) {\n*p = 1; }\nint main() {}", *own)
    assert ("k.cu", 7) in source_lines(work.app(built).cubins()["sm_80"])
