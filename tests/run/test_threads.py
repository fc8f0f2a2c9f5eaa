"""Barriers, warps and progress, in PTX that compilers seldom write."""

import pytest
from run.kit import assembled, kernel, words

from ptxtool.run import KernelError


@pytest.mark.gpu_kit("instructions")
def test_exited_threads_do_not_hold_up_a_barrier(tier):
    body = """
    .shared .u32 last;
    setp.ge.u32 %p1, %t, 40; @%p1 exit;
    setp.eq.u32 %p2, %t, 39; @%p2 st.shared.u32 [last], 7;
    bar.sync 0;
    ld.shared.u32 %r1, [last]; st.u32 [%own], %r1;"""
    assert words(assembled(kernel(body)), 96, block=96) == [7] * 40 + [0] * 56


@pytest.mark.gpu_kit("instructions")
def test_producer_and_consumer_on_counted_barriers(tier):
    body = """
    .shared .u32 box;
    setp.ge.u32 %p1, %t, 64; @%p1 bra end;
    setp.lt.u32 %p1, %t, 32; mov.u32 %r1, 0; mov.u32 %r3, 0;
    again: add.u32 %r1, %r1, 1;
      @%p1 st.shared.u32 [box], %r1;
      @%p1 bar.arrive 1, 64; @%p1 bar.sync 2, 64;
      @!%p1 bar.sync 1, 64; @!%p1 ld.shared.u32 %r2, [box]; @!%p1 bar.arrive 2, 64;
      @!%p1 mad.lo.u32 %r3, %r3, 10, %r2;
    setp.lt.u32 %p2, %r1, 4; @%p2 bra again;
    st.u32 [%own], %r3;
    end: bar.sync 0;"""
    assert words(assembled(kernel(body)), 96, block=96) == [0] * 32 + [1234] * 32 + [0] * 32


@pytest.mark.parametrize(
    "hint",
    [
        "prefetch.global.L2 [%out]",
        "prefetchu.L1 [%out]",
        "ldu.global.u32 %r2, [%out+4]; add.u32 %r1, %r1, %r2",
        "griddepcontrol.launch_dependents; griddepcontrol.wait",
        "nanosleep.u32 9; membar.gl",
    ],
)
@pytest.mark.gpu_kit("instructions")
def test_hints_change_no_value(hint):
    assert words(assembled(kernel(f"mov.u32 %r1, 7; {hint}; st.u32 [%out], %r1;")), 2) == [7, 0]


def test_activemask_follows_branches_and_calls():
    mask = ".func (.reg .b32 lanes) mask() { activemask.b32 lanes; ret; }"
    body = """
    setp.lt.u32 %p1, %t, 5; @%p1 bra few;
    call (%r1), mask, (); bra join;
    few: call (%r1), mask, ();
    join: activemask.b32 %r2; st.u32 [%own], %r1; st.u32 [%own+80], %r2;"""
    got = words(assembled(kernel(body, mask)), 40, block=20)
    assert got == [0x1F] * 5 + [0xFFFE0] * 15 + [0xFFFFF] * 20


@pytest.mark.parametrize(("meeting", "last"), [("", [1, 2]), ("bar.warp.sync 3;", [3, 3])])
def test_a_lane_that_gave_up_waiting_stays_apart_until_they_meet(meeting, last):
    """Lane 1 spins until lane 0 has got past an activemask."""
    body = f"""
    setp.eq.u32 %p1, %t, 0; @%p1 bra first;
    spin: ld.volatile.u32 %r1, [%out+8]; setp.eq.u32 %p2, %r1, 0; @%p2 bra spin;
    bra join;
    first: activemask.b32 %r1; st.volatile.u32 [%out+8], %r1;
    join: {meeting} activemask.b32 %r2; st.u32 [%own], %r2;"""
    assert words(assembled(kernel(body)), 3, block=2) == [*last, 1]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("shfl.sync.up.b32 %r2|%p1, %t, 30, 0, -1; selp.b32 %r1, %r2, 9, %p1", [9] * 30 + [0, 1]),
        ("elect.sync _|%p1, -1; selp.b32 %r1, 1, 0, %p1", [1] + [0] * 31),
        ("match.all.sync.b64 %r1, %out, -1", [2**32 - 1] * 32),
        ("match.all.sync.b64 %r1, %own, -1", [0] * 32),
        (
            "setp.eq.u32 %p1, %t, 99; vote.sync.uni.pred %p2, %p1, -1; selp.b32 %r1, 1, 0, %p2",
            [1] * 32,
        ),
        ("redux.sync.xor.b32 %r1, %t, -1", [0] * 32),
        ("mov.u32 %r1, %lanemask_le", [2 ** (lane + 1) - 1 for lane in range(32)]),
        ("mov.u32 %r1, %lanemask_gt", [2**32 - 2 ** (lane + 1) for lane in range(32)]),
    ],
)
@pytest.mark.gpu_kit("instructions")
def test_warp_operations(body, expected):
    assert words(assembled(kernel(f"{body}; st.u32 [%own], %r1;")), 32, block=32) == expected


@pytest.mark.parametrize(
    "read",
    [
        "ld.volatile.u32 %r1, [%out]",
        "atom.or.b32 %r1, [%out], 0",
        "nanosleep.u32 9; ld.u32 %r1, [%out]",
        "ld.u32 %r1, [%out]",
    ],
)
def test_a_spinning_thread_lets_the_others_run(read):
    body = f"""
    wait: {read}; add.u32 %r1, %r1, %t; setp.ne.u32 %p1, %r1, 3; @%p1 bra wait;
    atom.add.u32 %r1, [%out], 1;"""
    assert words(kernel(body), block=4, race_check=not read.endswith("ld.u32 %r1, [%out]")) == [4]


@pytest.mark.parametrize(
    ("body", "waits"),
    [
        (
            "setp.lt.u32 %p1, %t, 32; @%p1 bar.sync 0;\n@!%p1 bar.sync 1;",
            ["barrier 0", "barrier 1"],
        ),
        ("bar.sync 3, 96;", ["63 more wait at barrier 3 for 96 threads"]),
        ("setp.eq.u32 %p1, %t, 0; @%p1 bar.warp.sync 3; bar.sync 0;", ["lanes 0x00000003"]),
    ],
)
def test_deadlock_is_reported(body, waits):
    with pytest.raises(KernelError, match=r"deadlock in block \(0, 0, 0\)") as failure:
        words(assembled(kernel(f".loc 1 12 5\n{body}", '.file 1 "wait.cu"')), block=64)
    assert all(text in str(failure.value) for text in [*waits, "wait.cu:12:5"])


@pytest.mark.parametrize("barrier", ["bar.sync 0", "call meet"])
def test_a_warp_has_to_reach_a_barrier_at_one_place(barrier, tier):
    before = '.file 1 "a.cu"\n.func meet() { bar.sync 0; ret; }'
    body = f"setp.lt.u32 %p1, %t, SPLIT;\n.loc 1 3 1\n@%p1 {barrier};\n.loc 1 5 1\n@!%p1 {barrier};"
    with pytest.raises(KernelError, match=r"(?s)divergent.*\(32, 0, 0\).*cu:3.*\(40, 0, 0\).*cu:5"):
        words(assembled(kernel(body.replace("SPLIT", "40"), before)), block=64)
    whole_warps = kernel(body.replace("SPLIT", "32"), before)
    unaligned = kernel(body.replace("SPLIT", "40"), before).replace(b"bar.", b"barrier.")
    assert words(whole_warps, block=64) == words(assembled(unaligned), block=64) == [0]
