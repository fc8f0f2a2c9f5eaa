"""Seeded properties of what ptxtool-nvcc parses and rewrites."""

import random
import shlex

import pytest
from nvcc_support import NVIDIAS
from support import run

from ptxtool.driver.dialects import meaning
from ptxtool.driver.dialects.options import as_one_value
from ptxtool.driver.nvcc.command_line import CommandLine
from ptxtool.support.errors import ToolError

SPELLINGS = {
    "-D": "--define-macro",
    "-I": "--include-path",
    "-isystem": "--system-include",
    "-Xcompiler": "--compiler-options",
}


def text(rng):
    return "a" + "".join(rng.choices(" ,\"'\\$=é-@;x", k=rng.randrange(6))) + "z"


def spelt(rng, short, value):
    long = SPELLINGS[short]
    joined = [[short + value]] * (len(short) == 2)
    return rng.choice(
        [[short, value], [f"{short}={value}"], [long, value], [f"{long}={value}"], *joined]
    )


@pytest.mark.parametrize("seed", range(5))
def test_users_text_reaches_the_compiler_however_it_is_spelt(seed):
    rng = random.Random(seed)
    for _ in range(40):
        words, expected = [], []
        for short in rng.choices([*SPELLINGS], k=5):
            value = text(rng)
            own = f"-D{value}" if short == "-Xcompiler" else value
            words += spelt(rng, short, as_one_value(shlex.quote(own) if own != value else own))
            expected += [own] if short == "-Xcompiler" else [short, own]
        direct = CommandLine(words)
        for command in direct, CommandLine(direct.in_single_words(leaving=())):
            assert meaning.for_the_host(command.source_flags) == expected


def test_every_option_that_nvcc_lists_is_known():
    lines = run(NVIDIAS, "--help").stdout.splitlines()
    listed = [line.split() for line in lines if line.startswith("--") and "(-" in line]
    names = [name.strip("()") for words in listed for name in (words[0], words[-1])]
    assert len(names) > 200

    def is_known(name):
        try:
            return bool(CommandLine(["--forward-unknown-opts", name, "1"]).given[1].option)
        except ToolError as error:
            return "cannot be" in str(error) or "cannot read" in str(error)

    assert [name for name in names if not is_known(name)] == ["-Werror"], "GCC's, with a 1"


def test_kernels_have_nvccs_names_on_the_host(folder):
    """clang's have a prefix, inside a mangled name's length."""
    rng = random.Random(0)

    def name():
        return "k" + "".join(rng.choices("x_0123456789", k=rng.choice([1, 3, 8, 9, 84, 99, 120])))

    shapes = (
        "__global__ void {0}(int) {{}}",
        'extern "C" __global__ void {0}() {{}}',
        "namespace {1} {{ __global__ void {0}() {{}} }}",
        "namespace {1} {{ template <int> __global__ void {0}() {{}} template __global__ void {0}<12>(); }}",
    )
    source = (rng.choice(shapes).format(f"f{n}{name()}", f"n{name()}") for n in range(60))
    folder.write("k.cu", "\n".join(source))
    folder.quietly("-c", "k.cu")
    folder.nvidias("-c", "k.cu", "-o", "theirs.o", "-static-global-template-stub=false")

    def names(file, *options):
        return set(run("nm", "-j", *options, folder.folder / file).stdout.split())

    ours = names("k.o", "--defined-only", "--extern-only")
    assert len(ours) == 60 and ours <= names("theirs.o")
