"""The link's policy decides the debug information, whatever the objects were compiled with."""

import re

import pytest
from reading import dwarf_entries, section_names, source_lines, symbols
from support import CUDA, KERNEL, Project, run, system_tool

from ptxtool.policy import load_policies

FLAVOURS = {
    "full": ["-O0", "-g"],
    "optimised": ["-O2", "-g", "--cuda-noopt-device-debug"],
    "tables": ["-O0", "-gline-tables-only"],
    "directives": ["-O2", "-gline-directives-only"],
    "plain": ["-O2", "-g0"],
}


@pytest.fixture(scope="module", params=["clang-22", "builtin"])
def mixed(request, tmp_path_factory):
    if request.param != "builtin":
        system_tool(request.param, "clang-22")
    project = Project(tmp_path_factory.mktemp("mixed"))
    env = {"PTXTOOL_CLANG": request.param}
    for name, flags in FLAVOURS.items():
        source = f"int {name}_count;\nint {name}(int x) {{\n  int y = x * {len(name)};\n  return y + {name}_count++;\n}}"
        project.compile(f"{name}.c", source, "--", *flags, "-w", env=env)
    calls = "".join(f"  *p = {name}(*p);\n" for name in FLAVOURS)
    declarations = "".join(f"int {name}(int);" for name in FLAVOURS)
    project.compile("k.c", f"{declarations}\n{KERNEL} void k(int *p) {{\n{calls}}}", env=env)
    return project


@pytest.mark.parametrize("policy", load_policies().values(), ids=lambda policy: policy.name)
def test_any_mix_links_under_any_policy(mixed, policy):
    inputs = sorted(mixed.folder.glob("*.o"))
    cubin = mixed.link(f"{policy.name}.cubin", *inputs, "--build-type", policy.name.upper())
    ptx = mixed.link(f"{policy.name}.ptx", *inputs, "--build-type", policy.name).read_text()
    full = policy.debug_info == "full"
    assert (", debug" in ptx) == full
    assert (".debug_info" in section_names(cubin)) == full
    assert (".debug_line" in section_names(cubin)) == (policy.debug_info != "none")
    assert (".loc" in ptx.replace(".local", "")) == (policy.debug_info != "none")
    if policy.debug_info != "none":
        with_lines = {f"{name}.c" for name in FLAVOURS if name != "plain"}
        assert {name for name, _ in source_lines(cubin)} >= with_lines
    if full:
        assert {"y", "full_count"} <= dict(dwarf_entries(cubin, "DW_TAG_variable")).keys()


def test_remarks_have_lines_and_leave_the_code_optimised(project):
    library = project.compile("größe.cpp", "int scale(int x) { return 3 * x; }")
    source = f'int scale(int);\nextern "C" {KERNEL} void k(int *p) {{\n  *p = scale(*p);\n}}'
    inputs = [project.compile("käse.cpp", source), library]
    quiet = project.link("quiet.cubin", *inputs)
    for _ in ("compiled", "cached"):
        said = project.ptxtool("link", *inputs, "-o", "k.cubin", "--remarks").stderr
        assert re.search(r"käse.cpp:3:\d+: remark: 'scale\(int\)' inlined into 'k'", said)
    assert (project.folder / "k.cubin").read_bytes() == quiet.read_bytes()
    assert symbols(quiet, "FUNC") == ["k"]


def test_remarks_cover_what_happens_within_one_cuda_file(project):
    source = "__device__ int twice(int x) { return 2 * x; }\n__global__ void k(int *p) { *p = twice(*p); }"
    built = project.compile("k.cu", source)
    assert not project.ptxtool("link", built, "-o", "k.ptx").stderr
    said = project.ptxtool("link", built, "-o", "k.ptx", "--remarks").stderr
    assert re.search(r"k.cu:2:\d+: remark: 'twice\(int\)' inlined into 'k\(int\*\)'", said)


@pytest.mark.parametrize(
    ("name", "shared", "constant", "device", "kernel"),
    [
        ("k.cu", "__shared__", "__constant__", "__device__", 'extern "C" __global__'),
        (
            "k.c",
            "static __attribute__((address_space(3), loader_uninitialized))",
            "__attribute__((address_space(4)))",
            "",
            KERNEL,
        ),
    ],
)
def test_address_classes(project, name, shared, constant, device, kernel):
    source = f"""
    {constant} int bias[2] = {{3, 4}};
    {device} int total;
    {kernel} void k(int *p, int i) {{
      {shared} int tile[32];
      static int calls;
      int scratch[4] = {{0}};
      tile[i] = scratch[i] = bias[i & 1];
      total = *p = tile[31 - i] + calls++;
    }}"""
    debug = ("--build-type", "Debug")
    cubin = project.link("k.cubin", project.compile(name, source, *debug), *debug)
    found = dict(dwarf_entries(cubin, "DW_TAG_variable"))
    classes = {"tile": 8, "bias": 4, "total": 5, "calls": 5, "scratch": 6}
    assert {name: found[name]["DW_AT_address_class"] for name in classes} == classes
    assert all("DW_AT_location" in found[name] for name in classes)


def test_debug_information_names_the_renamed_symbols(project):
    first = """
    int step(int) __asm__("mod.step");
    static int WARP_SZ = 32;
    static int helper(int x) { return x + WARP_SZ++; }
    int step(int x) { return helper(x); }"""
    second = f"""
    int step(int) __asm__("mod.step");
    static int helper(int x) {{ static int größe; return x + größe++; }}
    {KERNEL} void k(int *p) {{ *p = helper(step(*p)); }}"""
    debug = ("--build-type", "Debug")
    inputs = [project.compile("a.c", first, *debug), project.compile("b.c", second, *debug)]
    cubin = project.link("k.cubin", *inputs, *debug)
    ptx = project.link("k.ptx", *inputs, *debug).read_text()
    variables = dict(dwarf_entries(cubin, "DW_TAG_variable"))
    # cuda-gdb would show a variable under any second name that it has.
    assert not any("DW_AT_MIPS_linkage_name" in variables[name] for name in ("WARP_SZ", "größe"))
    renamed = [
        attributes["DW_AT_MIPS_linkage_name"].decode()
        for name, attributes in dwarf_entries(cubin, "DW_TAG_subprogram")
        if name in ("step", "helper")
    ]
    assert len(set(renamed)) == 3
    for name in renamed:
        assert re.search(rf"^\.(func|global) .*{re.escape(name)}\b", ptx, re.M)


def test_debug_ptx_from_elsewhere_links_in_release(project):
    debug = ("--build-type", "Debug")
    library = project.compile("lib.c", "int scale(int x) { return 3 * x; }", *debug)
    assert ", debug" in project.link("lib.ptx", library, "--export=scale", *debug).read_text()
    kernel = project.compile(
        "k.c", f"int scale(int); {KERNEL} void k(int *p) {{ *p = scale(*p); }}"
    )
    assert "k" in symbols(project.link("k.cubin", kernel, "lib.ptx"))
    run(CUDA / "bin" / "ptxas", project.link("k.ptx", kernel, "lib.ptx"), cwd=project.folder)


def test_a_structure_that_is_passed_by_value_is_in_the_frame(project):
    source = """struct Pair { int count; double weight; };
    __device__ int scaled(Pair given, int by) { return given.count * by; }
    __global__ void k(Pair first, int *out) { *out = scaled(first, *out); }"""
    debug = ("--build-type", "Debug")
    cubin = project.link("k.cubin", project.compile("k.cu", source, *debug), *debug)
    found = dict(dwarf_entries(cubin, "DW_TAG_formal_parameter"))
    for name in "given", "first":
        assert (found[name]["DW_AT_location"][0], found[name]["DW_AT_address_class"]) == (0x91, 6)
