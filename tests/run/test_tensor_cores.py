"""Tensor cores against NumPy. CUTLASS lays out mma's operands, and NVIDIA's mma.h drives wmma."""

import re

import numpy as np
import pytest
from run.kit import SOURCES, assembled, built, kernel, words
from support import CUTLASS, DEVICES

from ptxtool.run import KernelError, Module

ATOMS = [
    *(
        f"SM70_8x8x4_{sums}F16F16{sums}_{order}"
        for sums in ("F16", "F32")
        for order in ("TN", "NT")
    ),
    *(
        f"SM80_16x8x{k}_{types}_TN"
        for k in (8, 16)
        for types in ("F16F16F16F16", "F32F16F16F32", "F32BF16BF16F32")
    ),
    *(f"SM80_16x8x{k}_F32TF32TF32F32_TN" for k in (4, 8)),
    "SM80_8x8x4_F64F64F64F64_TN",
    *(f"SM80_{shape}_S32S8U8S32_TN" for shape in ("8x8x16", "16x8x16", "16x8x32")),
    *(
        f"SM80_{shape}_S32U4S4S32_TN" for shape in ("8x8x32", "16x8x64")
    ),  # CUTLASS 4.2 has a wrong layout for 16x8x32
    "SM80_8x8x128_S32U1U1S32_TN_ANDPOPC",
    "SM80_16x8x256_S32U1U1S32_TN_XORPOPC",
    "SM89_16x8x32_F32E4M3E5M2F32_TN",
]
RANGES = {"U8": (0, 256), "S8": (-128, 128), "U4": (0, 16), "S4": (-8, 8), "U1": (0, 2)}


def extended(folder, name, lines, *flags):
    source = folder.mktemp("tensor") / name
    source.write_text("\n".join([(SOURCES / name).read_text(), *lines]))
    return built(source, "nvcc", 89, flags)


@pytest.fixture(scope="module")
def atoms(tmp_path_factory):
    lines = (f"ATOM({each}, {2 if each.startswith('SM70') else 1})" for each in ATOMS)
    return extended(tmp_path_factory, "atoms.cu", lines, f"-I{CUTLASS}/include", "-std=c++17", "-w")


@DEVICES
@pytest.mark.parametrize("atom", ATOMS)
@pytest.mark.gpu_kit("instructions")
def test_mma(atoms, atom, device):
    _, shape, types, *_ = atom.split("_")
    m, n, k = (16, 16, 4) if atom.startswith("SM70") else map(int, shape.split("x"))
    _, left, right, _ = re.findall(r"E\dM\d|[A-Z]+\d+", types)
    random = np.random.default_rng(2)
    a, b = (
        random.integers(*RANGES[type], (rows, k))
        if type in RANGES
        else random.integers(-7, 8, (rows, k)) / 2
        for type, rows in ((left, m), (right, n))
    )
    c = random.integers(-99, 99, (m, n)).astype(float)
    expected = c + ((a[:, None] != b).sum(2) if "XOR" in atom else a @ b.T)
    with Module(atoms, device=device) as module:
        module.launch(f"with_{atom}", a.astype(float), b.astype(float), c, block=32)
    assert (c == expected).all()


FACTORS = {"half": "f2", "__nv_bfloat16": "bf", "signed char": "i1", "precision::tf32": "f4"}
FACTORS |= {"double": "f8", "narrow::s4": "i4/2"}
SUMS = {"half": "f2", "float": "f4", "int": "i4", "double": "f8"}
FRAGMENTS = [
    *(
        (shape, factor, sums, orders)
        for shape in ((16, 16, 16), (8, 32, 16), (32, 8, 16))
        for factor, sums in [
            ("half", "half"),
            ("half", "float"),
            ("__nv_bfloat16", "float"),
            ("signed char", "int"),
        ]
        for orders in (("row", "col"), ("col", "row"))
    ),
    ((16, 16, 8), "precision::tf32", "float", ("col", "row")),
    ((8, 8, 4), "double", "double", ("row", "row")),
    ((8, 8, 32), "narrow::s4", "int", ("row", "col")),
]
STRIDE = 64


@pytest.fixture(scope="module")
def fragments(tmp_path_factory):
    stored = {"precision::tf32": "float", "narrow::s4": "void"}
    lines = (
        f"FRAGMENTS(k{number}, {m}, {n}, {k}, {factor}, {sums}, {a}_major, {b}_major, {stored.get(factor, factor)})"
        for number, ((m, n, k), factor, sums, (a, b)) in enumerate(FRAGMENTS)
    )
    return extended(tmp_path_factory, "fragments.cu", lines)


def in_memory(matrix, order, type):
    rows = matrix if order == "row" else matrix.T
    rows = np.ascontiguousarray(np.pad(rows, [(0, 0), (0, STRIDE - rows.shape[1])]))
    if type == "i4/2":
        return (rows[:, ::2] & 15 | rows[:, 1::2] << 4).astype("u1")
    return (rows.astype("f4").view("u4") >> 16).astype("u2") if type == "bf" else rows.astype(type)


@DEVICES
@pytest.mark.parametrize("number", range(len(FRAGMENTS)))
@pytest.mark.gpu_kit("instructions")
def test_wmma(fragments, number, device):
    (m, n, k), factor, sums, (order_a, order_b) = FRAGMENTS[number]
    a, b, c = (
        np.random.default_rng(at).integers(-7, 8, shape)
        for at, shape in enumerate([(m, k), (k, n), (m, n)])
    )
    factors = in_memory(a, order_a, FACTORS[factor]), in_memory(b, order_b, FACTORS[factor])
    result = in_memory(c, order_a, SUMS[sums])
    with Module(fragments, device=device) as module:
        module.launch(f"k{number}", *factors, result, STRIDE, order_a == "col", block=32)
    assert (result == in_memory(2 * (a @ b + c), order_a, SUMS[sums])).all()


# Lane n has the halves 8 n to 8 n + 7 as its row of the matrices.
TILES = """.shared .align 16 .u16 tiles[256];
  mov.u32 %r7, tiles; mad.lo.u32 %r7, %t, 16, %r7; mad.lo.u32 %r0, %t, 0x80008, 0x10000;
  add.u32 %r1, %r0, 0x20002; add.u32 %r2, %r1, 0x20002; add.u32 %r3, %r2, 0x20002;
  mad.wide.u32 %own, %t, 16, %out; {}; st.v4.u32 [%own], FOUR;"""
PUT, GET = "st.shared.v4.u32 [%r7], FOUR", "ld.shared.v4.u32 FOUR, [%r7]"
IN_ROWS = np.arange(256).reshape(4, 8, 8)


def in_lanes(tiles):
    return tiles.reshape(4, 32, 2).transpose(1, 0, 2)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"{PUT}; ldmatrix.sync.aligned.m8n8.x4.shared.b16 FOUR, [%r7]", in_lanes(IN_ROWS)),
        (
            f"{PUT}; ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 FOUR, [%r7]",
            in_lanes(IN_ROWS.transpose(0, 2, 1)),
        ),
        (
            f"stmatrix.sync.aligned.m8n8.x4.shared.b16 [%r7], FOUR; {GET}",
            np.argsort(in_lanes(IN_ROWS), None),
        ),
        (
            f"{PUT}; ldmatrix.sync.aligned.m8n8.x4.shared.b16 FOUR, [%r7];"
            + ";".join(f"movmatrix.sync.aligned.m8n8.trans.b16 %r{n}, %r{n}" for n in range(4))
            + f"; stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%r7], FOUR; {GET}",
            IN_ROWS,
        ),
    ],
)
@pytest.mark.gpu_kit("instructions")
def test_moves(body, expected, tier):
    ptx = assembled(kernel(TILES.format(body).replace("FOUR", "{%r0, %r1, %r2, %r3}")))
    assert np.uint32(words(ptx, 128, block=32)).view("u2").tolist() == expected.ravel().tolist()


@pytest.mark.parametrize(
    ("types", "a", "b", "c", "expected"),
    [
        ("k16.row.col.satfinite.s32.s8.s8.s32", 0x7F7F7F7F, 0x7F7F7F7F, 0x7FFFFFF0, 0x7FFFFFFF),
        ("k16.row.col.s32.s8.s8.s32", 0x01010101, 0x01010101, 0x7FFFFFF0, 0x80000000),
        ("k4.row.col.f32.tf32.tf32.f32", 0x3F801FFF, 0x3F800000, 0, 0x40800000),  # cut short
        ("k8.row.col.f32.f16.f16.f32", 0x00010001, 0x3C003C00, 0, 0x35000000),  # subnormal
        ("k8.row.col.f32.f16.f16.f32", 0xFC00FC00, 0x3C003C00, 0, 0xFF800000),
    ],
)
@pytest.mark.gpu_kit("instructions")
def test_edges(types, a, b, c, expected):
    body = f"""mov.b32 %r1, {a}; mov.b32 %r2, {b}; mov.b32 %r3, {c};
    mma.sync.aligned.m16n8{types} {{%r4, %r5, %r6, %r7}}, {{%r1, %r1}}, {{%r2}}, {{%r3, %r3, %r3, %r3}};
    st.u32 [%own], %r7;"""
    assert words(assembled(kernel(body)), 32, block=32) == [expected] * 32


def test_a_part_of_a_warp_is_refused():
    with pytest.raises(KernelError, match="all 32 threads"):
        words(kernel("movmatrix.sync.aligned.m8n8.trans.b16 %r1, %t;"), block=16)
