"""A split link means the same as a whole one, and repeats only what changed."""

import json
import random
import re
import shutil
from array import array

import numpy as np
import pytest
from reading import cuobjdump, source_lines, symbols
from support import CUDA, DEVICES, KERNEL, run

from ptxtool.run import Module, launch


def objects(workload):
    return sorted(workload.folder.glob("*.o"))


def traced(project, output, *arguments, **options):
    """The output's bytes, and how many partitions were compiled for it."""
    data = project.link(output, *arguments, "--time-trace=trace.json", **options).read_bytes()
    events = json.loads((project.folder / "trace.json").read_text())["traceEvents"]
    return data, sum(event["name"] == "emit PTX" for event in events)


def test_the_bytes_depend_on_neither_workers_nor_cache(project, workload):
    env = {"PTXTOOL_CACHE_DIR": project.folder / "cache"}
    inputs = [*objects(workload), "--arch=80"]
    first, partitions = traced(project, "a.fatbin", *inputs, "-j1", "--no-cache", env=env)
    assert partitions > 2
    assert traced(project, "b.fatbin", *inputs, "-j5", env=env) == (first, partitions)
    assert traced(project, "c.fatbin", *inputs, env=env) == (first, 0)

    rng = random.Random(1)
    for entry in (project.folder / "cache" / "links").glob("*/*"):
        data = entry.read_bytes()
        cut = rng.randrange(len(data))
        entry.write_bytes(rng.choice([data[:cut], data[:cut] + b"\xfe" + data[cut:], data]))
    assert traced(project, "d.fatbin", *inputs, env=env)[0] == first


def test_an_edit_or_a_new_kernel_leaves_the_other_partitions(project, workload):
    shutil.copytree(workload.folder, project.folder, dirs_exist_ok=True)
    project.link("k.cubin", *objects(project))
    source = (project.folder / "k3.c").read_text().replace("x < 0", f"x < {random.random()}")
    project.write("k3.c", source)
    project.ptxtool("compile", "k3.c", "-o", "k3.o")
    edited, compiled = traced(project, "k.cubin", *objects(project))
    assert compiled == 1
    assert edited == project.link("fresh.cubin", *objects(project), "--no-cache").read_bytes()
    project.compile("new.c", source.replace("void k3", "void added"))
    assert traced(project, "k.cubin", *objects(project))[1] in (1, 2)


def test_the_build_folder_does_not_matter_when_paths_are_mapped(project):
    outputs = []
    for name in ("here", "some where/else"):
        folder = project.write(f"{name}/k.c", f"{KERNEL} void k(int *p) {{ *p += 1; }}").parent
        flags = ["--", f"-ffile-prefix-map={folder}=/src"]
        run("ptxtool", "compile", "k.c", "-o", "k.o", *flags, cwd=folder)
        run("ptxtool", "link", folder / "k.o", "-o", folder / "k.fatbin", "--no-cache", cwd=folder)
        outputs.append((folder / "k.fatbin").read_bytes())
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
def test_ptx_is_one_module_with_one_copy_of_each_variable(project, workload, build_type):
    fatbin = project.link("k.fatbin", *objects(workload), "--build-type", build_type)
    assert cuobjdump("-lptx", fatbin).count("PTX file") == 1
    ptx = project.link("k.ptx", *objects(workload), "--build-type", build_type)
    assert len(re.findall(r"\.global .* last_negative", ptx.read_text())) == 1
    flag = "-g" if build_type == "Debug" else "-lineinfo"
    assert not run(
        CUDA / "bin" / "ptxas", flag, ptx, "-o", "again.cubin", cwd=project.folder
    ).stderr
    cubin = project.link("k.cubin", *objects(workload), "--build-type", build_type)
    assert symbols(cubin).count("last_negative") == 1
    assert {name for name in symbols(cubin, "FUNC") if name[0] == "k"} == {
        f"k{n}" for n in range(8)
    }
    # The merged PTX has renumbered its files; both ways to a cubin must name the same lines.
    again, direct = source_lines(project.folder / "again.cubin"), source_lines(cubin)
    assert {name for name, _ in again} == {name for name, _ in direct}
    assert len(again & direct) > 0.9 * len(direct)


@DEVICES
@pytest.mark.gpu_kit("joins", tolerance=1e-3)
def test_partitions_that_share_only_data_compute_what_the_host_does(project, workload, device):
    values = np.linspace(-3, 3, 64, dtype=np.float32)
    calls = "".join(f'k{n}(in, &out, 2); printf("%a\\n", out);' for n in range(8))
    listed = ", ".join(float(value).hex() for value in values)
    project.write(
        "main.c", f"#include <stdio.h>\nfloat in[] = {{{listed}}}, out; int main() {{ {calls} }}"
    )
    as_one_thread = [f"-D__nvvm_read_ptx_sreg_{name}_x()=0" for name in ("ctaid", "ntid", "tid")]
    printed = project.host_output("main.c", *as_one_thread, *workload.folder.glob("*.c"))
    out = np.zeros(1, np.float32)
    with Module(
        project.link("k.fatbin", *objects(workload), "--arch=75;90"), device=device
    ) as module:
        for number, expected in enumerate(printed.split()):
            module.launch(f"k{number}", values, out, 2)
            assert out[0] == pytest.approx(float.fromhex(expected), rel=1e-3)


def tangle(seed, count=14):
    """Files whose functions, tables and counters use each other at random. Each function is
    padded, in code that never runs, so that the program has to be split."""
    rng = random.Random(seed)
    header = "typedef unsigned U; typedef U (*F)(U, int); extern volatile U never;\n"
    header += "".join(
        f"U f{i}(U, int); extern U count{i}; extern const F table{i}[2];" for i in range(count)
    )
    files = {}
    for i in range(count):
        a, b, c, d, e = (rng.randrange(count) for _ in range(5))
        padding = "never = never * x + 1;" * rng.choice([0, 30, 200])
        attribute = rng.choice(["", "", "__attribute__((noinline))", "__attribute__((weak))"])
        deeper = f"f{a}(x, depth - 1)" if a > i or i % 3 == 0 else "1"
        files[f"part{i}.c"] = f"""{header}
        U count{i} = {i}; const F table{i}[2] = {{f{b}, f{c}}}; {"volatile U never;" * (i == 0)}
        static U own; static const char text[] = "file {i}";
        static U helper(U x) {{ return x * 33 + text[x % 7] + own++; }}
        {attribute} U f{i}(U x, int depth) {{
          if (never) {{ {padding} }}
          x = helper(x) + count{d}++ + (table{e}[x & 1] == f{b});
          return depth ? x ^ {deeper} ^ table{e}[x >> 3 & 1](x, depth - 1) : x;
        }}
        KERNEL void k{i}(U *p) {{ *p = f{i}(*p, 3); }}"""
    return files


@pytest.mark.parametrize(
    ("seed", "build_type"), [(1, "Release"), (2, "Release"), (3, "MinSizeRel")]
)
@DEVICES
@pytest.mark.gpu_kit("joins")
def test_a_tangled_program_computes_what_the_host_does(project, seed, build_type, device):
    files = tangle(seed)
    inputs = [project.compile(n, t, "--", f"-DKERNEL={KERNEL}") for n, t in files.items()]
    calls = "".join(f'k{i}(&x); printf("%u\\n", x);' for i in range(len(files)))
    project.write("main.c", f"#include <stdio.h>\nint main(void) {{ unsigned x = 1; {calls} }}")
    expected = project.host_output("main.c", "-DKERNEL=", *files).split()
    arguments = [*inputs, "--build-type", build_type, "--no-cache"]
    serial, partitions = traced(project, "k.fatbin", *arguments, "-j1")
    assert partitions > 2
    assert project.link("other.fatbin", *arguments, "-j9").read_bytes() == serial
    value = np.ones(1, np.uint32)
    with Module(project.folder / "k.fatbin", device=device) as module:
        for i, number in enumerate(expected):
            module.launch(f"k{i}", value)
            assert value[0] == int(number)


def test_shared_memory_and_launch_bounds_survive_a_split(project):
    def heavy(name):
        loads = "".join(f"float v{i} = p[{i}];" for i in range(150))
        stores = "".join(f"p[{i}] = v{i} * v{149 - i};" for i in range(150))
        return f"__device__ __noinline__ void {name}(volatile float *p) {{ {loads} {stores} }}\n"

    source = "__shared__ float tile[256];\n" + "".join(heavy(f"heavy{i}") for i in range(8))
    source += "__device__ __noinline__ float get(int i) { return tile[i]; }\n"
    for i in range(8):
        bounds = "__launch_bounds__(1024)" * (i == 0)
        shares = "tile[threadIdx.x] = *p; __syncthreads(); *p = get(1);" * (i in (3, 6))
        source += f'extern "C" __global__ void {bounds} k{i}(float *p) {{ {shares} heavy{i}(p); heavy{i // 2}(p); }}\n'
    built = project.compile("k.cu", source, "--arch=80")
    assert traced(project, "k.cubin", built, "--no-cache")[1] > 1
    usage = cuobjdump("-res-usage", project.folder / "k.cubin")
    found = {
        k: (int(r), int(s)) for k, r, s in re.findall(r"(k\d):\s+REG:(\d+).*SHARED:(\d+)", usage)
    }
    assert found["k0"][0] <= 64
    assert [name for name, (_, shared) in sorted(found.items()) if shared == 1024] == ["k3", "k6"]


def test_an_edit_leaves_the_partitions_of_its_files_other_kernels_alone(project):
    steps = "".join(f"x = x * {n} + p[{n} * (int)x];" for n in range(2, 260))
    kernels = [
        f"{KERNEL} void k{n}(float *p) {{ float x = {n}; {steps} *p = x; }}\n" for n in range(6)
    ]
    env = {"PTXTOOL_CACHE_DIR": project.folder / "cache"}

    def compiled(*more):
        built = project.compile("k.c", "".join([*kernels, *more]))
        project.link("k.cubin", built, "--time-trace=trace.json", env=env)
        events = json.loads((project.folder / "trace.json").read_text())["traceEvents"]
        return sum(event["name"] == "ptxas" for event in events)

    assert compiled() >= 4
    kernels[0] = kernels[0].replace("*p = x;", 'struct S { int a; } s = {p[1]}; *p = "ab"[s.a];')
    assert compiled() == 1
    assert compiled(f"{KERNEL} void added(float *p) {{ *p = 1; }}") == 1
    fresh = project.link("fresh.cubin", "k.c.o", "--no-cache")
    assert fresh.read_bytes() == (project.folder / "k.cubin").read_bytes()


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
@pytest.mark.gpu_kit("joins")
def test_a_string_literal_has_one_address(project, build_type):
    source = """#include <stdio.h>
      static const char *const digits = "0123456789abcdef";
      __attribute__((noinline)) const char *find(int c) { const char *p = digits; while (*p != c) p++; return p; }
      int main(int count, char **words) { printf("%d", (int)(find('a' + count) - digits)); }"""
    options = "--build-type", build_type
    image = project.link(
        "a.fatbin", project.compile("a.c", source, *options), "--partition-size=1", *options
    )
    assert project.ptxtool("run", "--device=cpu", image).stdout == "11"


def registers(cubin):
    usage = re.findall(r"Function (\w+):\s+REG:(\d+)", cuobjdump("-res-usage", cubin))
    return {name: int(count) for name, count in usage if "kernel" in name.lower()}


def test_splitting_costs_a_large_kernel_with_shuffles_no_registers(project):
    source = """#include <cub/device/device_radix_sort.cuh>
      void sort(void *scratch, size_t size, int *keys, int *out) {
        cub::DeviceRadixSort::SortKeys(scratch, size, keys, out, 1 << 20);
      }"""
    built = project.compile("sort.cu", source, "--arch=80")
    split, partitions = traced(project, "split.cubin", built, "--no-cache")
    assert partitions > 1
    whole = registers(project.link("whole.cubin", built, "--partition-size=100000000"))
    assert max(whole.values()) > 64
    assert registers(project.folder / "split.cubin") == whole
    for workers in "-j1", "-j3":
        assert project.link("again.cubin", built, workers).read_bytes() == split


def test_shared_data_between_partitions_costs_no_calling_convention(project):
    source = "__constant__ double scale;" + "".join(
        f"__global__ void kernel{n}(double *p) {{ for (int i = 0; i < 4; i++) p[i] /= scale + p[{n + 4}]; }}"
        for n in range(2)
    )
    built = project.compile("k.cu", source, "--arch=80")
    split = registers(project.link("split.cubin", built, "--partition-size=1"))
    whole = registers(project.link("whole.cubin", built))
    assert sum(split.values()) <= sum(whole.values()) + 4


@pytest.mark.parametrize("first", ["", "__constant__ float unused[3];", "#define FACTOR scale[n]"])
def test_splitting_changes_nothing_for_kernels_with_shared_memory(project, first):
    source = f"{first}\nextern __shared__ float rest[];\n"
    source += "#ifdef FACTOR\n__constant__ float scale[8];\n#else\n#define FACTOR n\n#endif\n"
    for n in range(4):
        own = "__shared__ float rest[64];" * (n % 2)
        source += f"""extern "C" __global__ void k{n}(float *p, int n) {{ {own}
          rest[threadIdx.x] = p[{n}]; __syncthreads(); *p = (rest[0] + rest[1] + rest[2] + rest[3]) * FACTOR; }}"""
    built = project.compile("k.cu", source, "--arch=90")

    def described(*options):
        image = project.link("k.cubin", built, *options)
        usage = re.findall(r"k\d:\s+REG:\d+ STACK:\d+ SHARED:\d+", cuobjdump("-res-usage", image))
        return sorted(usage), sorted(re.findall(r"LDS\S*", cuobjdump("-sass", image)))

    assert described("--partition-size=1") == described()


@pytest.mark.parametrize("recursion", ["", "if (x > 9) put(x / 2), put(x / 3);"])
def test_kernels_in_other_partitions_may_use_the_same_shared_memory(project, recursion):
    source = f"__shared__ int seen[2];\n__device__ void put(int x) {{ {recursion} seen[threadIdx.x] = x; }}\n"
    for n in range(4):
        source += f"""extern "C" __global__ void k{n}(int *p) {{
          put({n} + threadIdx.x); __syncthreads(); p[threadIdx.x] = seen[1 - threadIdx.x]; }}"""
    built = project.compile("k.cu", source, "--arch=90")
    image = project.link("k.fatbin", built, "--partition-size=1", "--save-temps=temps")
    for n in range(4):
        launch(image, f"k{n}", values := array("i", [0, 0]), block=2, device="cpu")
        assert values.tolist() == [n + 1, n]
    # Only with copies can each be assembled by itself, and so be kept for the next link.
    assert len(list(project.folder.glob("temps/*.cubin"))) == (0 if recursion else 4)
