import random

from ptxtool.formats.ptx.statements import rename, statements, without_comments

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
        renamed = rename(plain, {"old": "new"})
        assert renamed.count("new") == 3
        assert renamed.replace("new", "old") == plain
