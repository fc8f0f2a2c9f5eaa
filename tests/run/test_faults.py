"""What a GPU would fault on, or silently get wrong, fails with its cause and its source line."""

import pytest
from run.kit import kernel, words

from ptxtool.run import KernelError

DECLARATIONS = """
.file 1 "caf%C3%A9 100%25.c"
.global .u32 pair[2];
.global .align 4 .u8 six[6];
.const .u32 fixed = 1;
.const .u32 after_fixed = 2;
.shared .u32 tile[4];
.shared .u32 after_tile[64];
.extern .shared .u32 dynamic[];
.extern .func (.reg .b64 block) malloc(.reg .b64 size);
.extern .func free(.reg .b64 block);
.extern .func (.reg .b32 count) vprintf(.reg .b64 format, .reg .b64 arguments);
.extern .func elsewhere();
.global .u8 unterminated[2] = {104, 105};
.global .u8 count_format[3] = {37, 110, 0};
.func (.reg .b64 address) dangling() { .local .u32 x; cvta.local.u64 address, x; ret; }
.func takes(.reg .b64 x) { ret; }
.func endless() {
  .loc 1 7 3
  call endless; ret;
}
"""
FAULTS = {
    "ld.u32 %r1, [0]": "invalid read of 4 bytes at 0x0: a null pointer",
    "st.u8 [%out+4], 1": "offset 4 of the buffer of argument 1 (4 bytes)",
    "ld.u32 %r1, [%out+-4]": "offset -4 of the buffer",
    "ld.u64 %d1, [%out]": "invalid read of 8 bytes",
    "ld.global.u32 %r1, [pair+8]": "offset 8 of the variable 'pair'",
    "atom.cas.b32 %r1, [pair+8], 1, 2": "4 bytes at",
    "atom.or.b32 %r1, [six+4], 0x10000": "offset 6 of the variable 'six'",
    "ld.global.u32 %r1, [six+4]": "invalid read of 4 bytes",
    "ld.global.u32 %r1, [pair+2]": "misaligned read of 4 bytes",
    "mov.u64 %d1, -8; st.u64 [%d1], 0": "outside every object",
    "and.b64 %d1, %out, 0xffffffff; st.u32 [%d1], 0": "invalid write",
    "st.shared.u32 [tile+16], 0": "offset 16 of the shared variable 'tile' (16 bytes)",
    "mov.u32 %r1, tile; st.shared.u32 [%r1+-4], 0": "offset -4 of the shared variable 'tile'",
    "st.shared.u32 [after_tile], 0; ld.u32 %r1, [tile+64]": "offset 64 of the shared variable 'tile'",
    "st.shared.u32 [tile], 0; st.shared.u32 [dynamic], 0": "dynamic shared memory (0 bytes)",
    "ld.const.u32 %r1, [fixed+4]": "offset 4 of the const variable 'fixed'",
    "st.shared.u32 [%out], 0": "not a shared address",
    "cvta.shared.u64 %d1, tile; ld.global.u32 %r1, [%d1]": "not a global address",
    "cvta.const.u64 %d1, fixed; st.u32 [%d1], 0": "read-only",
    ".local .u32 x; cvta.local.u64 %d1, x; red.add.u32 [%d1], 1": "atomic access to local memory",
    "call (%d1), dangling; ld.u32 %r1, [%d1]": "of the thread's stack",
    "call (%d1), malloc, (8); call free, (%d1); ld.u8 %r1, [%d1]": "after it was freed",
    "call (%d1), malloc, (8); call free, (%d1); call free, (%d1)": "invalid free",
    "mov.u64 %d1, unterminated; call (%r1), vprintf, (%d1, 0)": "offset 2 of the variable",
    "mov.u64 %d1, count_format; call (%r1), vprintf, (%d1, 0)": "printf has no '%n'",
    "call %out, ()": "not the address of a function",
    "mov.u64 %d1, takes; call %d1, ()": "call of 'takes' through a pointer of another type",
    "call elsewhere": "'elsewhere', which the image does not define",
    "call endless": "stack overflow",
    "alloca.u64 %d1, -16": "stack overflow",
    "trap": "trap",
    "table: .branchtargets a; a: brx.idx 1, table": "outside its table",
    "bar.warp.sync 2": "not in the member mask",
    "bar.sync 16": "0 to 15",
    "wgmma.fence.sync.aligned": "instruction 'wgmma.fence.sync",
    "add.sometimes.u32 %r1, 1, 2": "instruction 'add.sometimes.u32'",
    "add.u32 %r1, 1, 2, 3": "'add.u32' in this form",
    "mov.u32 %r1, %pm0": "the register '%pm0'",
    "add.u64 %r1, 1, 2": "'%r1' is not a .u64 register",
}


@pytest.mark.parametrize("body", FAULTS)
def test_fault(body, tier):
    with pytest.raises(KernelError) as failure:
        words(kernel(f".loc 1 7 3\n{body};", DECLARATIONS))
    headline, place, *_ = str(failure.value).splitlines()
    assert FAULTS[body] in headline
    assert place.startswith("  café 100%.c:7:3: in ")


def test_report_has_the_thread_and_the_calls_inlined_or_not():
    before = """.file 1 "a.c"\n.file 2 "b.h"
    .func inner() {
      .loc 1 5 1
      .loc 2 20 2, function_name $L__info_string0, inlined_at 1 5 1
      .loc 2 30 3, function_name $L__info_string1, inlined_at 2 20 2
      trap;
    }"""
    with pytest.raises(KernelError) as failure:
        words(kernel("setp.eq.u32 %p1, %t, 2;\n.loc 1 9 4\n@%p1 call inner;", before), block=4)
    assert str(failure.value).splitlines() == [
        "trap",
        "  b.h:30:3: inlined",
        "  b.h:20:2: inlined",
        "  a.c:5:1: in inner",
        "  a.c:9:4: called from k",
        "  in thread (2, 0, 0) of block (0, 0, 0), at 'trap'",
    ]


def test_without_line_information_the_ptx_line_is_given():
    ptx = kernel("/* two\nlines */ trap;")
    line = ptx.partition(b"trap")[0].count(b"\n") + 1
    with pytest.raises(KernelError, match=f"PTX line {line}: in k"):
        words(ptx)


def test_what_is_undefined_is_not_zero(tier):
    body = """.local .u32 own[4]; ld.local.u32 %r3, [own+8]; st.u32 [%out+8], %r3;
    alloca.u64 %d2, 8; ld.local.u32 %r3, [%d2]; st.u32 [%out+12], %r3;
    shfl.sync.idx.b32 %r3, 0, 5, 31, -1; st.u32 [%out+16], %r3; st.u32 [%out+20], %r8;
    ld.shared.u32 %r1, [tile]; call (%d1), malloc, (4); ld.u32 %r2, [%d1];
    st.u32 [%out], %r1; st.u32 [%out+4], %r2;"""
    assert words(kernel(body, DECLARATIONS), 6) == [0xABABABAB] * 6


@pytest.mark.parametrize("format", ["%zu", "%hhd", "%jd", "%Lf", "%.*s", "%F", "%d" * 33])
def test_printf_has_no_more_than_the_drivers(format):
    text = ", ".join(map(str, [*format.encode(), 0]))
    before = f"{DECLARATIONS} .global .u8 format[] = {{{text}}};"
    with pytest.raises(KernelError, match="the driver's printf"):
        words(kernel("mov.u64 %d1, format; call (%r1), vprintf, (%d1, %out);", before), 40)
