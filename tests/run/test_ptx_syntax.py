"""The corners of PTX: declarations, initialisers, scopes and calls. Damaged text is refused."""

import random
from array import array

import pytest
from run.kit import assembled, kernel, words

from ptxtool.run import KernelError, launch
from ptxtool.support.errors import InputError

CASES = {
    "cyclic initialisers": (
        """.extern .global .u64 b[2];
        .visible .global .u64 a[2] = {generic(b)+8, 5}; .visible .global .u64 b[2] = {a, 6};""",
        "ld.u64 %d1, [a]; ld.u32 %r1, [%d1]",
        6,
    ),
    "byte masks": (
        """.const .u32 c[2] = {1, 2}; .global .align 8 .u8 p[8] = {"""
        + ", ".join(f"0xFF{'00' * i}(generic(c)+4)" for i in range(8))
        + "};",
        "ld.u64 %d1, [p]; ld.u32 %r1, [%d1]",
        2,
    ),
    "short rows": (".global .s16 m[][3] = {{1}, {-2, 010}};", "ld.global.s16 %r1, [m+4]", 8),
    "floats": (".global .f32 f[2] = {0f3F800000, -1.5e0};", "ld.u32 %r1, [f+4]", 0xBFC00000),
    "common": (".common .global .u32 z;", "ld.global.u32 %r1, [z]; add.u32 %r1, %r1, WARP_SZ", 32),
    "alias": (
        """.visible .func (.param .b32 r) f() { st.param.b32 [r], 9; ret; }
        .visible .func (.param .b32 r) g(); .alias g, f;""",
        "{ .param .b32 x; call (x), g, (); ld.param.b32 %r1, [x]; }",
        9,
    ),
    "scopes": (
        "",
        """mov.u32 %r1, 0;
        { .reg .b32 %t; mov.u32 %t, 4; bra over; trap; over: add.u32 %r1, %r1, %t; }
        { bra over; trap; over: add.u32 %r1, %r1, %t; } // a brace in a comment: }
        add.u32 %r1, %r1, 0b10""",
        6,
    ),
    "branch table": (
        "",
        """cases: .branchtargets zero, one; add.u32 %r2, %t, 1; brx.idx %r2, cases;
        zero: trap; one: mov.u32 %r1, 11""",
        11,
    ),
    "dynamic stack": (
        "",
        """mov.u32 %r1, 0;
        again: stacksave.u64 %d1; alloca.u64 %d2, 20000, 64; st.local.u32 [%d2+19996], %r1;
        ld.local.u32 %r1, [%d2+19996]; stackrestore.u64 %d1;
        add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 50; @%p1 bra again""",
        50,
    ),
    "128 bits": (
        ".global .align 16 .u64 wide[2] = {1, 2};",
        """.reg .b128 %q<3>; ld.b128 %q0, [wide]; mov.b64 %d1, 3; mov.b128 %q1, {%d1, %d1};
        atom.cas.b128 %q2, [wide], %q0, %q1; mov.b128 {%d1, %d2}, %q2;
        ld.u32 %r1, [wide+8]; cvt.u32.u64 %r2, %d2; mad.lo.u32 %r1, %r1, 10, %r2""",
        32,
    ),
    "which space": (
        ".shared .u32 s;",
        """cvta.shared.u64 %d1, s; isspacep.shared %p1, %d1; isspacep.global %p2, %d1;
        isspacep.global %p3, %out; selp.b32 %r1, 1, 0, %p1; @%p2 trap; @!%p3 trap""",
        1,
    ),
    "asynchronous copy": (
        ".shared .align 8 .u32 s[2]; .global .align 8 .u8 g[6] = {1, 2, 3, 4, 5, 6};",
        """cp.async.ca.shared.global [s], [g], 8, 6; cp.async.commit_group; cp.async.wait_group 0;
        ld.shared.u32 %r1, [s+4]""",
        0x605,
    ),
    "a loop that turns hot halfway": (
        "",
        """.local .u32 kept; st.local.u32 [kept], 3; mov.u32 %r1, 0; mov.u32 %r2, 0;
        outer: mov.u32 %r3, 0;
        inner: ld.local.u32 %r4, [kept]; add.u32 %r1, %r1, %r4; add.u32 %r3, %r3, 1;
        setp.lt.u32 %p1, %r3, 1000; @%p1 bra inner;
        add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 1000; @%p1 bra outer""",
        3_000_000,
    ),
}


def case_ptx(name):
    before, body, _ = CASES[name]
    return kernel(
        f"{body.removesuffix(';')};\nst.u32 [%out], %r1;".replace("};\nst", "}\nst"), before
    )


@pytest.mark.parametrize("name", CASES)
@pytest.mark.gpu_kit("instructions")
def test_case(name, tier):
    assert words(assembled(case_ptx(name))) == [CASES[name][2]]


def test_windows_line_ends_and_a_byte_order_mark():
    assert words(b"\xef\xbb\xbf" + case_ptx("scopes").replace(b"\n", b"\r\n")) == [6]


def test_damaged_text_runs_or_is_refused():
    draw = random.Random(3)
    without_loops = [case_ptx(name) for name in CASES if b"bra" not in case_ptx(name)]
    refused = 0
    for _ in range(150):
        ptx = bytearray(draw.choice(without_loops))
        at = draw.randrange(40, len(ptx))
        ptx[at : at + draw.choice([0, 1, 1, 9])] = draw.choice(
            [b"", *(bytes([c]) for c in b"{}[(,;.%0-")]
        )
        try:
            launch(bytes(ptx), "k", array("I", [0]), device="cpu")
        except InputError, KernelError:
            refused += 1
        except TypeError as error:  # the damage changed the kernel's parameters
            assert "'k'" in str(error)
    assert refused > 75
