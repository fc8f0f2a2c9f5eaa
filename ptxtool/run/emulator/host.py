"""What depends on the host: the switch between stacks, and raw memory."""

import ctypes
import mmap
import os
import sys
from contextlib import suppress
from typing import NamedTuple

from ptxtool.errors import InputError

_MAP_NORESERVE = 0x4000


class Processor(NamedTuple):
    """A context is a stack pointer, a program counter and a frame pointer."""

    switch: str  # saves one context and continues in another
    arguments: tuple[str, str]
    clobbered: str  # every other register that a caller expects to be kept
    return_address_size: int  # on the stack, as a function begins

    @property
    def constraints(self) -> str:
        outputs = [f"={{{name}}}" for name in self.arguments]
        clobbers = [f"~{{{name}}}" for name in [*self.clobbered.split(), "memory"]]
        return ",".join([*outputs, "0", "1", *clobbers])


_X86_64 = Processor(
    r"lea 1f(%rip), %rax; mov %rsp, (%rdi); mov %rax, 8(%rdi); mov %rbp, 16(%rdi);"
    r"mov (%rsi), %rsp; mov 16(%rsi), %rbp; jmp *8(%rsi); 1:",
    ("rdi", "rsi"),
    "rax rbx r12 r13 r14 r15",
    8,
)
_AARCH64 = Processor(
    r"mov x9, sp \0A adr x10, 1f \0A stp x9, x10, [x0] \0A str x29, [x0, 16] \0A"
    r"ldp x9, x10, [x1] \0A ldr x29, [x1, 16] \0A mov sp, x9 \0A br x10 \0A 1:",
    ("x0", "x1"),
    "x9 x10 x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 lr d8 d9 d10 d11 d12 d13 d14 d15",
    0,
)
_PROCESSORS = {"x86_64": _X86_64, "aarch64": _AARCH64}


def processor() -> Processor:
    if sys.platform != "linux" or os.uname().machine not in _PROCESSORS:
        raise InputError("the emulator needs Linux, on x86-64 or AArch64")
    return _PROCESSORS[os.uname().machine]


def reserve(size: int) -> mmap.mmap:
    """Zeroed memory that costs nothing until it is touched."""
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE)
    with suppress(OSError):  # a kernel may have no huge pages
        memory.madvise(mmap.MADV_NOHUGEPAGE)  # stacks and tables are touched sparsely
    return memory


def shareable(size: int) -> tuple[memoryview, int]:
    """Zeroed memory, and the descriptor of the file that holds it."""
    file = os.memfd_create("ptxtool")
    os.ftruncate(file, size)
    return memoryview(mmap.mmap(file, size)), file


def address_of(buffer: bytearray | mmap.mmap | memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def words(count: int) -> memoryview:
    return memoryview(bytearray(8 * count)).cast("Q")


def word_at(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value
