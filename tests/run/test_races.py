"""What orders accesses and what does not, what a report says, and the switch."""

import math
import re
import sys

import numpy as np
import pytest
from run.kit import SOURCES, assembled, built, kernel, words
from support import DEVICES, run

from ptxtool.run import KernelError, launch

IDIOMS = {
    "same_value": 1,
    "writing_back": 0,
    "volatile_reduction": sum(range(256)),
    "swap_loop": (math.prod(range(1, 512, 2)) - 1) % 2**32,
    "neighbouring_bytes": 63 + 127 + 191 + 255 + 4 * 6,
    "total_over_a_part": sum(range(256)),
}


@DEVICES
@pytest.mark.parametrize("by", ["clang", "nvcc", "Debug"])
@pytest.mark.parametrize("name", IDIOMS)
@pytest.mark.gpu_kit("kernels")
def test_no_false_alarm(name, by, device):
    image, out = built(SOURCES / "idioms.cu", by), np.zeros(1, "u4")
    launch(image, name, np.arange(256, dtype="i4"), out, grid=4, block=64, device=device)
    assert out[0] == IDIOMS[name]


FLAG = "[%out+4]"
SET, GET = f"st.relaxed.gpu.u32 {FLAG}, 1", f"ld.relaxed.gpu.u32 %r1, {FLAG}"


@pytest.mark.parametrize("across", ["warps", "blocks"])
@pytest.mark.parametrize(
    ("signal", "poll", "after", "orders"),
    [
        (f"st.release.gpu.u32 {FLAG}, 1", f"ld.acquire.gpu.u32 %r1, {FLAG}", "", "warps blocks"),
        (
            f"red.release.sys.add.u32 {FLAG}, 1",
            f"atom.acquire.gpu.or.b32 %r1, {FLAG}, 0",
            "",
            "warps blocks",
        ),
        (f"membar.gl; {SET}", f"ld.volatile.u32 %r1, {FLAG}", "fence.acq_rel.gpu;", "warps blocks"),
        (f"st.release.cta.u32 {FLAG}, 1", f"ld.acquire.cta.u32 %r1, {FLAG}", "", "warps"),
        (f"membar.cta; {SET}", GET, "membar.gl;", "warps"),
        (f"membar.gl; {SET}", GET, "membar.cta;", "warps"),
        (SET, GET, "membar.gl;", ""),
        (f"{SET}; membar.gl", GET, "membar.gl;", ""),
        (f"membar.gl; {SET}", GET, "", ""),
        (f"fence.acquire.gpu; {SET}", GET, "membar.gl;", ""),
        (f"membar.gl; st.u32 [%out], 8; {SET}", GET, "membar.gl;", ""),
        (f"membar.gl; st.u32 {FLAG}, 1", GET, "membar.gl;", ""),
    ],
)
def test_passing_a_message(signal, poll, after, orders, across, tier):
    body = f"""
    mov.u32 %r2, %ctaid.x; add.u32 %r2, %r2, %t; setp.eq.u32 %p1, %r2, 0; @%p1 bra wait;
    setp.ne.u32 %p1, %r2, {32 if across == "warps" else 1}; @%p1 ret;
    st.u32 [%out], 7; {signal}; ret;
    wait: {poll}; setp.eq.u32 %p1, %r1, 0; @%p1 bra wait;
    {after} ld.u32 %r1, {FLAG}; ld.u32 %r1, [%out]; st.u32 [%out+8], %r1;"""
    ptx, shape = assembled(kernel(body)), {"block": 64} if across == "warps" else {"grid": 2}
    if across in orders:
        assert words(ptx, 3, **shape) == [7, 1, 7]
    else:
        with pytest.raises(KernelError, match="data race on global memory"):
            words(ptx, 3, **shape)


@pytest.mark.parametrize(
    ("body", "shape"),
    [
        (
            "st.u32 [%own], %t; shfl.sync.idx.b32 %r1, %t, 0, 31, -1; ld.u32 %r1, [%out]",
            {"block": 32},
        ),
        ("st.u32 [%own], %t; vote.sync.any.pred %p1, 1, -1; ld.u32 %r1, [%out]", {"block": 32}),
        (
            "atom.add.u32 %r1, [%out], 1; setp.eq.u32 %p1, %t, 63; @%p1 ld.u32 %r2, [%out]",
            {"block": 64},
        ),
        ("red.cta.add.u32 [%out], 1", {"grid": 2}),
        ("st.volatile.u32 [%out], 1; ld.u32 %r1, [%out]", {"block": 2}),
        ("mov.u32 %r1, %ctaid.x; st.u8 [%out+1], %r1; ld.u32 %r1, [%out]", {"grid": 2}),
        (
            "st.u32 [%own], 1; setp.lt.u32 %p1, %t, 64; @%p1 bar.sync 1, 64; ld.u32 %r1, [%out]",
            {"block": 96},
        ),
        # The first blocks only read, which soon needs no more stamps.
        (
            "ld.u32 %r1, [%out]; mov.u32 %r1, %ctaid.x; setp.eq.u32 %p1, %r1, 9; @%p1 st.u8 [%out], 1",
            {"grid": 10},
        ),
    ],
)
def test_race(body, shape, tier):
    with pytest.raises(KernelError, match="data race"):
        words(assembled(kernel(f"{body};")), 96, **shape)


RACY = """\
__device__ int total;
__device__ __noinline__ void add(int value) { total += value; }
__global__ void sum(int *values) {
  add(values[blockIdx.y]);
}
"""


def test_the_report_has_both_sides_and_is_always_the_same(project):
    image, reports = built(project.write("sum.cu", RACY)), set()
    for _ in range(3):
        with pytest.raises(KernelError) as failure:
            launch(image, "sum", np.int32([1, 2]), grid=(1, 2), device="cpu")
        reports.add(re.sub(r"/.*/|(?<=:\d):\d+|, at '.*'", "", str(failure.value)))
    (report,) = reports
    assert report.splitlines()[:7] == [
        "data race on global memory: offset 0 of the variable 'total' (4 bytes)",
        "  read by thread (0, 0, 0) of block (0, 1, 0)",
        "    sum.cu:2: in add(int)",
        "    sum.cu:4: called from sum(int*)",
        "  earlier write by thread (0, 0, 0) of block (0, 0, 0)",
        "    sum.cu:2: in add(int)",
        "    sum.cu:4: called from sum(int*)",
    ]


def test_the_switch(project, monkeypatch):
    racy = kernel("st.u32 [%out], %t;")
    assert words(racy, block=2, race_check=False) == [1]
    program = project.program("racy.c", "int count;\nint main(void) { return ++count == 0; }")
    command = "run", "--device=cpu", "--threads=2"
    assert "data race" in project.ptxtool(*command, program, status=1).stderr
    project.ptxtool(*command, "--no-race-check", program)
    monkeypatch.setenv("PTXTOOL_NO_RACE_CHECK", "1")
    project.ptxtool(*command, program)
    assert words(racy, block=2) == [1]


# Long enough for other cores to join in. %r2 is the block.
SLOW = "mov.u32 %r1, 0; busy: add.u32 %r1, %r1, 1; bar.warp.sync -1; setp.lt.u32 %p1, %r1, 500; @%p1 bra busy; mov.u32 %r2, %ctaid.x;"


def test_blocks_on_several_cores():
    own = "mad.wide.u32 %d1, %r2, 4, %out; st.u32 [%d1+4], %r2; st.u32 [%out], 7;"
    assert words(kernel(SLOW + own), 1001, grid=1000, block=32) == [7, *range(1000)]
    last = "setp.ge.u32 %p1, %r2, 998; @%p1 st.u32 [%out], %r2;"
    with pytest.raises(KernelError, match=r"(?s)data race.*block \(99[89], .*block \(99[89], "):
        words(kernel(SLOW + last), grid=1000, block=32)
    with pytest.raises(KernelError, match=r"(?s)trap.*block \(900, 0, 0\)"):
        words(kernel(f"{SLOW} setp.ge.u32 %p1, %r2, 900; @%p1 trap;"), grid=1000, block=32)


def test_atomics_keep_the_order_of_blocks():
    ticket = "setp.ne.u32 %p1, %t, 0; @%p1 ret; atom.add.u32 %r1, [%out], 1; mad.wide.u32 %d1, %r1, 4, %out; st.u32 [%d1+4], %r2;"
    assert words(kernel(SLOW + ticket), 1001, grid=1000, block=32) == [1000, *range(1000)]


def test_a_lock_that_many_threads_take():
    body = """take: atom.acquire.gpu.cas.b32 %r1, [%out], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra take;
    ld.u32 %r1, [%out+4]; add.u32 %r1, %r1, 1; st.u32 [%out+4], %r1; st.release.gpu.u32 [%out], 0;"""
    assert words(kernel(body), 2, grid=1000, block=200) == [0, 200_000]


def test_memory_follows_what_is_touched(project):
    script = """import resource, sys
from ptxtool.run import Module
with Module(sys.argv[1], device="cpu", heap_size=8 << 30) as module:
    module.launch("k", None, block=64)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)"""
    body = "call (%d1), malloc, (0x7000000); mad.wide.u32 %d1, %t, 0x100000, %d1; st.u32 [%d1], %t;"
    before = ".extern .func (.reg .b64 block) malloc(.reg .b64 size);"
    (image := project.folder / "k.ptx").write_bytes(kernel(body, before))
    # 7 GiB are allocated, and a word of each block is used.
    assert int(run(sys.executable, "-c", script, image).stdout) < 500
