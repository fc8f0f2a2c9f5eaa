"""mbarrier and asynchronous copies, in forms that libcu++ seldom writes."""

import pytest
from run.kit import assembled, kernel, words

from ptxtool.run import KernelError

SHARED = ".shared .align 8 .b64 gate; .shared .align 16 .u32 box[8];"
INIT = "setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [gate], {}; bar.sync 0;"
WAIT = "wait: mbarrier.try_wait.parity.shared.b64 %p2, [gate], 0; @!%p2 bra wait;"
FILL = "st.u32 [%out], 5; st.u32 [%out+4], 6;"


def outcome(body, count=1, **shape):
    return words(assembled(kernel(body, SHARED)), count, **shape)


@pytest.mark.gpu_kit("instructions")
def test_counts_phases_and_dropping_out():
    body = f"""{INIT.format(4)}
    mbarrier.arrive.noComplete.shared.b64 %d1, [gate], 1;
    mbarrier.arrive_drop.noComplete.shared.b64 %d2, [gate], 2;
    mbarrier.pending_count.b64 %r1, %d2; st.u32 [%out], %r1;
    mbarrier.test_wait.shared.b64 %p2, [gate], %d1; selp.u32 %r1, 1, 0, %p2; st.u32 [%out+4], %r1;
    mbarrier.arrive.shared.b64 _, [gate];
    mbarrier.test_wait.shared.b64 %p2, [gate], %d1; selp.u32 %r1, 1, 0, %p2; st.u32 [%out+8], %r1;
    mbarrier.arrive.noComplete.shared.b64 %d1, [gate], 1;
    mbarrier.pending_count.b64 %r1, %d1; st.u32 [%out+12], %r1;"""
    assert outcome(body, 4) == [3, 0, 1, 2]


@pytest.mark.gpu_kit("instructions")
def test_bulk_copies(tier):
    body = f"""{INIT.format(1)} @!%p1 bra wait; {FILL} fence.proxy.async;
    mbarrier.arrive.expect_tx.shared.b64 _, [gate], 16;
    cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [box], [%out], 16, [gate];
    {WAIT} setp.ne.u32 %p1, %t, 40; @%p1 ret;
    cp.async.bulk.global.shared::cta.bulk_group [%out+16], [box], 16;
    cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
    assert outcome(body, 8, block=64) == [5, 6, 0, 0] * 2


def copies(then):
    return f"""{FILL} cp.async.ca.shared.global [box], [%out], 4; cp.async.commit_group;
    cp.async.ca.shared.global [box+4], [%out+4], 4; {then}; st.u32 [%out], %r1;"""


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        ("cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 %r1, [box]", 5),
        ("cp.async.wait_all; ld.shared.u32 %r1, [box+4]", 6),
        (
            f"{INIT.format(1)} cp.async.mbarrier.arrive.noinc.shared.b64 [gate]; {WAIT} ld.shared.u8 %r1, [box+4]",
            6,
        ),
        ("cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 %r1, [box+4]", None),
        ("cp.async.wait_group 0; ld.shared.u8 %r1, [box+5]", None),  # not committed
        ("bar.sync 0; st.shared.u32 [box], 1", None),
        (
            f"{INIT.format(1)} cp.async.mbarrier.arrive.noinc.shared.b64 [gate]; ld.shared.u32 %r1, [box]",
            None,
        ),
    ],
)
def test_a_copy_has_to_be_waited_for(then, expected, tier):
    if expected:
        assert outcome(copies(then), 2)[0] == expected
    else:
        with pytest.raises(KernelError, match=r"cp\.async's target before its wait"):
            outcome(copies(then), 2)


def test_a_copy_that_nobody_waits_for_does_not_trouble_the_next_block():
    body = "st.shared.u32 [box], 1; cp.async.ca.shared.global [box], [%out], 4;"
    assert outcome(body, grid=3) == [0]


@pytest.mark.parametrize(
    "body",
    [
        "mbarrier.arrive.shared.b64 _, [gate];",
        f"{INIT.format(1)} mbarrier.arrive.shared.b64 _, [gate], 2;",
        f"{INIT.format(1)} mbarrier.arrive.noComplete.shared.b64 %d1, [gate], 1;",
        f"{INIT.format(1)} mbarrier.inval.shared.b64 [gate]; {WAIT}",
    ],
)
def test_misuse(body):
    with pytest.raises(KernelError, match="mbarrier is not valid, or a count"):
        outcome(body)
