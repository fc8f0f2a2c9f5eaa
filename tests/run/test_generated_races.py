"""The race checker against an exact one, on generated kernels whose barriers are deleted in turn."""

import random
from collections import defaultdict
from typing import NamedTuple

import pytest
from run.kit import kernel, words

from ptxtool.run import KernelError

BLOCKS, THREADS, AREA = 2, 64, 1024  # a block's bytes in each space


class Step(NamedTuple):
    kind: str  # ld, st or red
    space: str
    size: int
    factor: int  # with the next two, which element each thread takes
    flip: int
    count: int
    threads: range
    is_common: bool  # whether the blocks use one area

    def bytes(self, block, thread):
        start = (thread * self.factor ^ self.flip) % self.count * self.size
        area = 0 if self.is_common else block
        return [(self.space, area, at) for at in range(start, start + self.size)]

    def ptx(self, number):
        base = "mov.u64 %d2, area" if self.space == "shared" else "mov.u64 %d2, %out"
        if self.space == "global" and not self.is_common:
            base = f"mad.wide.u32 %d2, %r8, {AREA}, %out"
        # Every store has a value of its own.
        value = f"mad.lo.u32 %r2, %r8, {THREADS}, %t; add.u32 %r2, %r2, {128 * number + 1}; cvt.u64.u32 %d3, %r2"
        register = "%d3" if self.size == 8 else "%r2"
        access = {
            "ld": f"ld.{self.space}.u{8 * self.size} {register}, [%d1]",
            "st": f"st.{self.space}.u{8 * self.size} [%d1], {register}",
            "red": f"red.{self.space}.add.u{8 * self.size} [%d1], {register}",
        }[self.kind]
        return f"""{base}; {value};
        mul.lo.u32 %r1, %t, {self.factor}; xor.b32 %r1, %r1, {self.flip}; rem.u32 %r1, %r1, {self.count};
        mad.wide.u32 %d1, %r1, {self.size}, %d2;
        sub.u32 %r3, %t, {self.threads.start}; setp.lt.u32 %p1, %r3, {len(self.threads)}; @%p1 {access};"""


def random_step(generator):
    kind = generator.choice(["ld", "ld", "st", "st", "red"])
    size = generator.choice([4, 4, 4, 8] if kind == "red" else [2, 4, 4, 4, 8])
    space, start = generator.choice(["shared", "global"]), generator.choice([0, 0, 0, 5, 32])
    return Step(
        kind,
        space,
        size,
        generator.choice([0, 1, 1, 1, 1, 3]),
        generator.choice([0, 0, 1, 4, 16, 32]),
        generator.choice([8, 64, 64, 64]),
        range(start, min(THREADS, start + generator.choice([1, 8, 32, 64, 64]))),
        space == "global" and generator.random() < 0.1,
    )


def races(program):
    """A number in a program is a barrier for groups of so many threads."""
    earlier = defaultdict(list)
    for at, step in enumerate(program):
        for block in range(BLOCKS) if isinstance(step, Step) else ():
            for thread in step.threads:
                for byte in step.bytes(block, thread):
                    for then, kind, other_block, other in earlier[byte]:
                        widest = max([1, *(n for n in program[then:at] if isinstance(n, int))])
                        in_order = other_block == block and other // widest == thread // widest
                        if not in_order and not kind == step.kind != "st":
                            return True
                    earlier[byte].append((at, step.kind, block, thread))
    return False


def right_program(generator):
    program = []
    while len(program) < 14:
        step = random_step(generator)
        choices = [[], [8], [32], [THREADS]][generator.choice([0, 0, 0, 1, 2]) :]
        program += next(([*n, step] for n in choices if not races([*program, *n, step])), [])
    return program


def is_reported(program):
    barriers = {
        8: "and.b32 %r4, %t, 24; shl.b32 %r4, 255, %r4; bar.warp.sync %r4;",
        32: "bar.warp.sync -1;",
        THREADS: "bar.sync 0;",
    }
    steps = (barriers.get(step) or step.ptx(number) for number, step in enumerate(program))
    ptx = kernel(
        "\n".join(["mov.u32 %r8, %ctaid.x;", *steps]), f".shared .align 8 .u8 area[{AREA}];"
    )
    try:
        words(ptx, BLOCKS * AREA // 4, grid=BLOCKS, block=THREADS)
    except KernelError as error:
        assert "data race" in str(error)
        return True
    return False


@pytest.mark.parametrize("seed", range(30))
def test_every_deletion_that_matters_is_caught_and_no_other(seed):
    program = right_program(random.Random(seed))
    assert not is_reported(program)
    for at in (at for at, step in enumerate(program) if isinstance(step, int)):
        rest = program[:at] + program[at + 1 :]
        assert is_reported(rest) == races(rest), rest
