"""A type that the host and a kernel share has the host's layout, or the link names it."""

import re
from array import array

import pytest
from support import KERNEL, run, system_tool

from ptxtool.run import Module, launch

HEADERS = "array atomic bitset chrono complex cstdarg cstdint functional map memory optional random span string string_view tuple variant vector"
INCLUDES = "".join(f"#include <{name}>\n" for name in HEADERS.split())

# A type, how the host makes one, and what a kernel reads from it.
ALIKE = [
    ("std::pair<char, double>", "{1, 2}", "x.first * 10 + x.second"),
    ("std::array<short, 3>", "{1, 2, 3}", "x[2]"),
    ("std::complex<float>", "{1, 2}", "x.imag()"),
    ("std::optional<std::pair<int, char>>", "{{3, 4}}", "x.has_value() * 10 + x->second"),
    ("std::span<int>", "{(int *)64, 5}", "(long)x.data() + x.size()"),
    ("std::initializer_list<int>", "{1, 2, 3}", "x.size()"),
    ("std::reference_wrapper<int>", "{*(int *)64}", "(long)&x.get()"),
    ("std::bitset<70>", "{6}", "x[2] + x.count()"),
    ("std::atomic<long>", "{9}", "x.load()"),
    ("std::vector<int>", "(7)", "x.size() + x.capacity()"),
    ("std::vector<int>::iterator", "{(int *)64}", "(long)&*x"),
    ("std::unique_ptr<int>", "{new int}", "x != nullptr"),
    ("std::chrono::minutes", "{5}", "x.count()"),
    (
        "std::chrono::steady_clock::time_point",
        "{std::chrono::seconds(2)}",
        "x.time_since_epoch().count()",
    ),
    ("std::minstd_rand", "{5}", "x()"),
    ("std::uniform_int_distribution<short>", "{1, 6}", "x.b()"),
    ("std::uniform_real_distribution<float>", "{1, 6}", "x.b()"),
    ("std::normal_distribution<double>", "{1, 6}", "x.stddev()"),
    ("std::less<int>", "{}", "x(1, 2)"),
    ("Numbers", "{1, 2, -3, -4}", "x.a + x.b * 10 + x.w * 100 + x.c * 1000"),
]
NUMBERS = "struct Numbers { uint_fast16_t a; int_fast32_t b; wchar_t w; char c; };\n"


@pytest.mark.parametrize("suffix", ["cu", "cpp"])
def test_what_is_let_through_reads_as_on_the_host(project, suffix):
    cases = list(enumerate(ALIKE))
    host = "".join(
        f"""{{ using T = {kind}; T &x = *new T{made}; save({i}, &x, sizeof x);
          printf("%ld\\n", long({read}) * 1000 + sizeof x * 10 + alignof(T)); }}\n"""
        for i, (kind, made, read) in cases
    )
    save = """void save(int i, void *at, size_t size) {
      FILE *file = fopen(std::to_string(i).c_str(), "w"); fwrite(at, 1, size, file); fclose(file); }"""
    project.write("host.cpp", f"{INCLUDES}{NUMBERS}{save}\nint main() {{ {host} }}")
    expected = project.host_output("host.cpp", "-std=c++20")
    run(project.folder / "host.cpp.host", cwd=project.folder)
    kernels = "".join(
        f"""extern "C" {"__global__" if suffix == "cu" else KERNEL} void k{i}({kind} &x, long *out) {{
          *out = long({read}) * 1000 + sizeof x * 10 + alignof({kind}); }}\n"""
        for i, (kind, _, read) in cases
    )
    built = project.compile(f"k.{suffix}", INCLUDES + NUMBERS + kernels, "--", "-std=c++20")
    with Module(project.link("k.ptx", built), device="cpu") as module:
        for i, wanted in enumerate(expected.split()):
            out = array("q", [0])
            module.launch(f"k{i}", bytearray((project.folder / str(i)).read_bytes()), out)
            assert out[0] == int(wanted), ALIKE[i][0]
    assert i == len(ALIKE) - 1


DIFFERENT = {
    "std::tuple<int, int> x": "std::tuple<int, int>",
    "const std::tuple<int, float> *x": "std::tuple<int, float>",
    "std::string_view x": "std::basic_string_view<char",
    "std::string *x": "std::basic_string<char",
    "std::variant<char, short> x": "std::variant<char, short>",
    "std::map<int, int> *x": "std::map<int, int",
    "std::vector<bool> *x": "std::vector<bool",
    "std::mt19937 *x": "std::mersenne_twister_engine<",
    "std::chrono::system_clock::time_point x": "std::chrono::time_point<",
    "std::chrono::days x": "std::chrono::days",
    "std::atomic<std::array<char, 3>> x": "std::atomic<std::array<char, 3",
    "std::array<std::pair<int, long double>, 2> x": "long double",
    "long double x": "long double",
    "Outer x": "long double (in Inner::wide, in Outer::inner)",
    "Derived **x": "long double (in Inner::wide)",
}
NESTED = """union Inner { char bytes[64]; long double wide[2]; };
struct Outer { Outer(); Outer *next; int n; Inner *inner; };
template <class T> struct Base { T field; }; struct Derived : Base<Inner> {};
"""


@pytest.mark.parametrize("build_type", ["Release", "Debug"])
def test_the_rest_is_refused_by_name(project, build_type):
    kernels = [
        f'extern "C" __global__ void k{i}({each}) {{}}\n' for i, each in enumerate(DIFFERENT)
    ]
    source = (
        INCLUDES
        + NESTED
        + "".join(kernels)
        + "__device__ int size = sizeof(Derived) + sizeof(Outer);"
    )
    built = project.compile("k.cu", source, "--build-type", build_type, "--", "-std=c++20")
    said = project.refusal(built, "--build-type", build_type)
    found = dict(re.findall(r"kernel k(\d+) shares (.*) with the host", said))
    for i, name in enumerate(DIFFERENT.values()):
        assert found[str(i)].startswith(name.rstrip(")"))
    assert re.search(r"k\.cu:\d+", said)
    assert project.link("k.ptx", built, "--no-layout-check").exists()


def test_c_and_variables(project):
    source = f"struct S {{ long double x; int n; }}; {KERNEL} void k(struct S *s) {{ s->n = 1; }}"
    assert "long double (in S::x)" in project.refusal(project.compile("k.c", source))
    source = "#include <tuple>\n__constant__ std::tuple<int, char> limits;"
    assert "limits shares std::tuple<int, char>" in project.refusal(project.compile("k.cu", source))


def test_what_stays_on_the_device_is_its_own_business(project):
    source = """#include <tuple>
      static __device__ std::tuple<int, long double> kept;
      struct Arguments { static long double scale; long double (*callback)(std::tuple<int>); int n; };
      extern "C" __global__ void k(int *out, Arguments *) {
        kept = {*out, 1.5L}; *out = std::get<0>(kept) * std::get<1>(kept); }"""
    out = array("i", [4])
    launch(project.link("k.ptx", project.compile("k.cu", source)), "k", out, None)
    assert out[0] == 6


def test_nvcc_has_the_hosts_library(project):
    system_tool("g++", "g++")
    source = """#include <tuple>
      __global__ void k(std::tuple<int, int> t, int *out) { *out = std::get<0>(t); }"""
    built = project.compile("k.cu", source, "--compiler", "nvcc", "--", "--expt-relaxed-constexpr")
    out = array("i", [0])
    launch(project.link("k.ptx", built), "k", array("i", [2, 1]), out)  # libstdc++'s order
    assert out[0] == 1


def test_the_types_leave_no_trace_in_optimised_code(project):
    source = """template <class T> struct Box { T value; __device__ T twice() { T two = 2; return two * value; } };
      __device__ Box<int> box;
      __global__ void k(Box<float> *p) { for (int i = 0; i < p->value; i++) p[i].value = p->twice() + box.twice(); }"""
    without = (
        "-Xclang=-debug-info-kind=line-directives-only",
        "-Xclang=-dwarf-debug-flags",
        "-Xclang=none",
    )
    texts = [
        project.link("k.ptx", project.compile("k.cu", source, "--", *flags)).read_text()
        for flags in ((), without)
    ]
    assert texts[0] == texts[1]
