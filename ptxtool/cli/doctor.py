"""Show which clang, LLVM, toolkit, CMake, GPU and cache are in use and why, build and run a trial
kernel, and say how to fix what is broken. The status is 1 if something is."""

from ptxtool.cli.options import Parser
from ptxtool.insight.doctor import BROKEN, examine


def main(argv: list[str]) -> int:
    Parser("doctor", __doc__).parse_args(argv)
    broken = []
    for subject, state, text in examine():
        first, *rest = text.splitlines()
        print(
            f"{state:8}{subject:9}{first}",
            *(f"{'':15}{line}" for line in rest),
            sep="\n",
            flush=True,
        )
        broken += [subject] * (state == BROKEN)
    print(f"\nto be fixed: {', '.join(broken)}" if broken else "\neverything works")
    return 1 if broken else 0
