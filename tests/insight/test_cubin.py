"""The cubin reader, against what ptxas and cuobjdump say of the same file."""

import random
import re

import pytest
from reading import cuobjdump
from support import CUDA, CUDA12, run

from ptxtool.formats.cubin import UNBOUNDED, read_cubin
from ptxtool.support.errors import InputError

STACKED = "_Z7stackedPfi"
TOOLKITS = {"12": CUDA12, "13": CUDA}


@pytest.fixture
def assemble(built, tmp_path):
    def assemble(cuda, arch, *flags, ptx=None):
        text = ptx or (built.folder / "kernels.ptx").read_text()
        text = re.sub(r"\.version .*\n\.target .*", ".version 8.8\n.target sm_60", text)
        source, cubin = tmp_path / "in.ptx", tmp_path / f"{cuda}.cubin"
        source.write_text(text)
        ptxas = TOOLKITS[cuda] / "bin" / "ptxas"
        return cubin, run(ptxas, "-v", f"-arch={arch}", *flags, source, "-o", cubin).stderr

    return assemble


def kernels_of(path):
    return {kernel.name: kernel for kernel in read_cubin(path.read_bytes(), "k").kernels}


def spill_stores(log, function):
    return int(re.search(rf"for {function}\n.* (\d+) bytes spill stores", log)[1])


@pytest.mark.parametrize(
    ("cuda", "arch"),
    [("12", f"sm_{a}") for a in ("60", "70", "80", "90a", "100a", "120")]
    + [("13", f"sm_{a}") for a in ("75", "80", "89", "90a", "100f", "103", "110", "121")],
)
def test_figures_are_those_of_ptxas(assemble, cuda, arch):
    path, log = assemble(cuda, arch)
    cubin, kernels = read_cubin(path.read_bytes(), "k"), kernels_of(path)
    assert (str(cubin.arch), cubin.debug) == (arch, "lines")
    said = dict(re.findall(r"Compiling entry function '(\w+)'.*?(Used [^\n]*)", log, re.S))
    assert kernels.keys() == said.keys()
    assert len(said) == 8
    for name, kernel in kernels.items():
        figures = {what: int(n) for n, what in re.findall(r"(\d+) (?:bytes )?(\w+)", said[name])}
        assert (kernel.registers, kernel.barriers) == (figures["registers"], figures["barriers"])
        assert kernel.shared == figures.get("smem", 0)
        unbounded = name in ("recurses", "allocates")
        assert kernel.stack == (UNBOUNDED if unbounded else figures.get("cumulative", 0))
    assert kernels["tiled"].shared == 400 + 1024
    assert kernels[STACKED].stack >= 200
    assert kernels["plain"].constant == 400
    assert kernels["spills"].spills == spill_stores(log, "spills")
    assert kernels["calls_spills"].spills == spill_stores(log, "_Z8spillingPf")
    assert (kernels["spills"].max_threads, kernels["plain"].max_threads) == (1024, None)


@pytest.mark.parametrize("arch", ["sm_80", "sm_90"])
def test_a_linked_kernel_includes_what_it_calls(assemble, tmp_path, arch):
    unlinked, log = assemble("13", arch, "-c")
    assert kernels_of(unlinked)[STACKED].registers is None
    assert kernels_of(unlinked)["plain"].shared is None
    linked = tmp_path / "linked.cubin"
    run(CUDA / "bin" / "nvlink", f"-arch={arch}", unlinked, "-o", linked)
    kernels = kernels_of(linked)
    usage = re.findall(
        r"(\w+):\n +REG:(\d+) STACK:(\w+).*CONSTANT.0", cuobjdump("-res-usage", linked)
    )
    assert len(usage) == len(kernels) == 8
    for name, registers, stack in usage:
        unbounded = name in ("recurses", "allocates")
        assert kernels[name].registers == int(registers)
        assert kernels[name].stack == (UNBOUNDED if unbounded else int(stack))
    assert [kernels[name].shared for name in ("plain", "indirect", "tiled")] == [0, 400, 1424]
    assert kernels["spills"].spills == spill_stores(log, "spills") > 0
    # ptxas also counts the registers that a function saves for its caller.
    assert 0 < kernels["calls_spills"].spills <= spill_stores(log, "_Z8spillingPf")


@pytest.mark.parametrize(("cuda", "arch"), [("12", "sm_61"), ("13", "sm_86"), ("13", "sm_120")])
@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_spills_of_every_width(assemble, cuda, arch, level):
    rng = random.Random(arch + level)
    shapes = [rng.choice([".f32 f{}", ".f64 d{}", ".v4.f32 v{}"]).format(i) for i in range(40)]
    loads = [f"ld.volatile.global{each}, [a+{16 * i}];" for i, each in enumerate(shapes)]
    stores = [f"st.volatile.global{each.replace(' ', ' [a], ')};" for each in reversed(shapes)]
    ptx = f""".version 8.8\n.target sm_60\n.address_size 64
        .entry k(.param .u64 p) .maxnreg 32 {{
        .reg .u64 a; .reg .f32 f<40>; .reg .f64 d<40>; .reg .v4 .f32 v<40>;
        ld.param.u64 a, [p]; {" ".join(loads + stores)} ret; }}"""
    path, log = assemble(cuda, arch, level, ptx=ptx)
    assert kernels_of(path)["k"].spills == spill_stores(log, "k") > 0


def test_spills_are_unknown_where_the_toolkit_does_not_mark_them(assemble):
    path, _ = assemble("12", "sm_80")
    data = bytearray(path.read_bytes())
    data[20] = 121  # the release, in e_version
    kernels = {kernel.name: kernel for kernel in read_cubin(bytes(data), "k").kernels}
    assert (kernels[STACKED].spills, kernels["plain"].spills) == (None, 0)


def test_damage_gives_a_result_or_one_error(built):
    data, rng = (built.folder / "kernels.cubin").read_bytes(), random.Random(8)
    for size in rng.sample(range(len(data)), 100):
        with pytest.raises(InputError, match="k is a damaged cubin"):
            read_cubin(data[:size], "k")
    refused = 0
    for _ in range(600):
        damaged = bytearray(data)
        for _ in range(rng.choice([1, 8, 60])):
            damaged[rng.randrange(rng.choice([64, len(data)]))] = rng.randrange(256)
        try:
            read_cubin(bytes(damaged), "k")
        except InputError as error:
            refused += 1
            assert len(error.args) == 1
    assert 0 < refused < 600
