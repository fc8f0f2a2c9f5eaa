import random
import re

from ptxtool.formats.ptx.statements import renamer, statements, without_comments

NOISE = ["{", "}", ";", "=", "// x", "/* x", "old", ".func f()", "\\\\", "'"]


def test_strings_and_comments_never_split_a_statement_or_get_renamed():
    rng = random.Random(1)
    for _ in range(300):
        text, comment = (" ".join(rng.choices(NOISE, k=4)) for _ in range(2))
        expected = [
            ("file", "", f'.file 1 "{text}"'),
            ("global", "old", ".visible .global .align 8 .u64 old[2] = {generic(old), 7};"),
            ("func", "f", ".extern .func (.param .b32 r) f(.param .b32 old_1);"),
            ("entry", "k", f'.entry k()\n{{ {{ .pragma "{text}"; }} mov.u64 %old, old; x.old; }}'),
        ]
        ptx = "".join(f'{s}\n// "{comment}\n/* {comment}\n" */' for _, _, s in expected)
        plain = without_comments(ptx)
        assert [(s.kind, s.name, s.text) for s in statements(plain)] == expected
        renamed = renamer({"old": "new"})(plain)
        assert renamed.count("new") == 3
        assert renamed.replace("new", "old") == plain


def test_a_symbol_may_be_spelt_like_an_instruction_or_a_keyword():
    ptx = """.target sm_80, debug
      .global .u64 <mul>[2] = {generic(<generic>), <ret>}, <debug>[1] = {<exit>};
      .func (.param .b32 r) <generic>(.param .b32 a);
      .entry k() {
        .loc 1 2 3
        call (r), <call>, (a);
        @!%p1 ret; mul.lo.u32 %r, %r, 2; ld.shared::cta.u32 %r, [<cta>+4];
        { call.uni
          <exit>;
        } done: exit; mov.u64 %d, <ret>; ret; }"""
    names = {name: f"{name}$1" for name in re.findall(r"<(\w+)>", ptx)}
    assert renamer(names)(re.sub(r"<(\w+)>", r"\1", ptx)) == re.sub(r"<(\w+)>", r"\1$1", ptx)
