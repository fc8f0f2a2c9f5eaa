"""The Python interface: how values become arguments, and what is refused."""

import ctypes
import struct
import sys
from array import array

import numpy as np
import pytest
from gpu_kit.oldest import NEWEST
from run.kit import kernel
from support import run

from ptxtool.run import KernelError, Module, launch
from ptxtool.support.errors import InputError, UsageError

PTX = f"""{NEWEST}
.visible .global .u32 setting;
.visible .entry copy(.param .u64 .ptr .align 1 to, .param .u64 from) {{
  .reg .b64 %d<3>; .reg .b32 %r;
  ld.param.u64 %d1, [to]; ld.param.u64 %d2, [from];
  st.u32 [%d1], 1; ld.u32 %r, [%d2]; add.u32 %r, %r, 1; st.u32 [%d1], %r;
}}
.visible .entry scalars(.param .u64 out, .param .u8 a, .param .f32 b, .param .align 8 .b8 c[8])
.maxntid 4, 2 {{
  .reg .b64 %d<3>; .reg .b32 %r<3>;
  ld.param.u64 %d1, [out]; ld.param.s8 %r1, [a]; ld.param.b32 %r2, [b]; ld.param.b64 %d2, [c];
  st.v2.b32 [%d1], {{%r1, %r2}}; st.b64 [%d1+8], %d2;
}}
.visible .entry _Z5scalePf(.param .u64 x) {{ ret; }}
""".encode()


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


@pytest.fixture(scope="module")
def module():
    with Module(PTX, device="cpu") as loaded:
        yield loaded


@pytest.mark.parametrize(
    "out", [bytearray(4), array("i", [0]), np.zeros((1, 1), "i4"), (ctypes.c_int * 1)()]
)
def test_buffers_come_back(module, out):
    module.launch("copy", out, struct.pack("i", 41))
    assert bytes(out) == struct.pack("i", 42)


def test_overlapping_buffers_overlap_on_the_device(module):
    whole = np.array([5, 6, 7], "i4")
    module.launch("copy", whole[1:], whole[1:2])
    module.launch("copy", whole[2:], whole)
    assert whole.tolist() == [5, 2, 6]


@pytest.mark.parametrize(
    "scalars",
    [
        (-3, 2, struct.pack("ii", 7, 8)),
        (253, 2.0, np.array([7, 8], "i4")),
        (np.int8(-3), np.float32(2), Pair(7, 8)),
        (np.int64(-3), np.float64(2), Pair(7, 8)),
        (ctypes.c_byte(-3), ctypes.c_float(2), array("i", [7, 8])),
    ],
)
def test_scalars_and_structures(module, scalars):
    out = bytearray(16)
    module.launch("scalars", out, *scalars)
    assert struct.unpack("ifii", out) == (-3, 2.0, 7, 8)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((None, 1, 1.0), "takes 4 arguments, not 3"),
        ((None, 1.5, 1.0, bytes(8)), "argument 2 of 'scalars': expected .* integer, got float"),
        ((None, 256, 1.0, bytes(8)), "256 does not fit in 8 bits"),
        ((None, 1, ctypes.c_int(1), bytes(8)), "expected a 32-bit float"),
        ((None, 1, bytes(4), bytes(8)), "expected a 32-bit float"),
        ((None, 1, 1.0, 7), "expected 8 bytes, got int"),
        ((None, 1, 1.0, bytes(9)), "expected 8 bytes"),
        (([1, 2], 1, 1.0, bytes(8)), "got list"),
        ((np.zeros((4, 4))[:, 0], 1, 1.0, bytes(8)), "not contiguous"),
        ((np.array([None]), 1, 1.0, bytes(8)), "Python objects"),
    ],
)
def test_wrong_arguments(module, arguments, complaint):
    with pytest.raises((TypeError, OverflowError), match=complaint):
        module.launch("scalars", *arguments)


@pytest.mark.parametrize(
    "geometry", [{"block": 9}, {"block": (32, 33)}, {"grid": 0}, {"grid": ()}, {"shared": 2**20}]
)
def test_impossible_launches(module, geometry):
    with pytest.raises(UsageError):
        module.launch("scalars", bytearray(16), 1, 1.0, bytes(8), **geometry)


def test_wrong_names(module):
    with pytest.raises(InputError, match="did you mean 'copy'"):
        module.launch("cpoy")
    with pytest.raises(InputError, match="did you mean 'scale'"):
        module.launch("scales")
    with pytest.raises(InputError, match="did you mean 'setting'"):
        module.read("settings")
    with pytest.raises(ValueError, match="has 4 bytes, not 8"):
        module.write("setting", bytes(8))
    with pytest.raises(UsageError, match="unknown device"):
        launch(PTX, "copy", device="tpu")


def test_a_fault_leaves_the_buffers_alone_and_closes_the_module():
    out = array("i", [0])
    module = Module(kernel("st.u32 [%out], 1; trap;"), device="cpu")
    with pytest.raises(KernelError):
        module.launch("k", out)
    assert out[0] == 0
    with pytest.raises(UsageError, match="load it again"):
        module.launch("k", out)


def test_a_signal_interrupts_an_endless_kernel():
    script = f"""
import signal, sys, ptxtool.run
module = ptxtool.run.Module({kernel("again: bra again;")!r}, device="cpu")
signal.signal(signal.SIGALRM, lambda *_: sys.exit(5))
signal.setitimer(signal.ITIMER_REAL, 0.3)
module.launch("k", None)"""
    run(sys.executable, "-c", script, status=5, timeout=60)


def test_the_gpu_path_needs_no_compiler():
    script = """
import sys, ptxtool.cli.run, ptxtool.run.gpu.context, ptxtool.run.gpu.apart
print([name for name in sys.modules if "llvmlite" in name or "toolkit" in name])"""
    assert run(sys.executable, "-c", script).stdout == "[]\n"
