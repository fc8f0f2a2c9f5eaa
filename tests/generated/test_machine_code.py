"""Each assembler's machine code computes what the emulator does from our PTX.

The emulator reads PTX, so it cannot see what an assembler makes of it.
"""

from array import array

import pytest
from generated import aggregates, machine_code
from support import CUDA, CUDA12, KERNEL, run

from ptxtool.run import launch

EACH_ASSEMBLER = pytest.mark.parametrize("toolkit", [CUDA12, CUDA], ids=["12", "13"])
FLOAT_IN_BYTES = f"""typedef struct __attribute__((packed)) {{ char kind; float gain; short spare; }} Record;
  volatile float a = 58.29f, b = 100;
  __attribute__((noinline)) void keep(Record *to, Record record) {{ *to = record; }}
  {KERNEL} void k(unsigned long *out) {{ *out = 0; keep((Record *)out, (Record){{1, a * b, 2}}); }}"""


def both_ways(project, name, source, toolkit, level, count):
    built = project.compile(name, source, "--arch=90", "--", "-w")
    ptx, cubin = (
        project.link("k.ptx", built, "--partition-size=1000000"),
        project.folder / "k.cubin",
    )
    run(toolkit / "bin/ptxas", "-arch=sm_90", level, ptx, "-o", cubin)
    launch(ptx, "k", emulated := array("Q", [0] * count), device="cpu")
    return cubin, emulated.tolist()


@EACH_ASSEMBLER
@pytest.mark.gpu_kit("repairs")
def test_a_float_keeps_its_bits_in_a_packed_parameter(project, toolkit):
    cubin, emulated = both_ways(project, "k.c", FLOAT_IN_BYTES, toolkit, "-O3", 1)
    assert emulated == [0x0002_45B6_2800_01]
    assert "F2I" not in run(CUDA / "bin/nvdisasm", "-c", cubin).stdout


@EACH_ASSEMBLER
@pytest.mark.parametrize(
    ("seed", "level"),
    [
        pytest.param(0, "-O0", id="a result that is stored by bytes"),
        pytest.param(12, "-O3", id="a result that outlives a second call"),
        pytest.param(431, "-O3", id="the same where registers spill"),
    ],
)
@pytest.mark.gpu_kit("repairs")
def test_aggregates(project, toolkit, seed, level):
    cxx = seed // 10 % 2
    source = aggregates.kernel([seed], cxx)
    cubin, emulated = both_ways(project, "k.c" + "pp" * cxx, source, toolkit, level, 5)
    assert machine_code.words_stored(cubin, 5) == emulated
