"""Copies are as wide as their addresses allow, and no wider: the emulator checks alignment."""

import random
import re

import numpy as np
import pytest
from support import DEVICES

from ptxtool.run import Module


def accesses(project, source):
    ptx = project.link("k.ptx", project.compile("k.cu", source, "--arch=80")).read_text()
    return re.findall(r"^\s+((?:ld|st)\.(?!param)\S+|wmma\.(?:load|store)\S+)", ptx, re.M)


@pytest.mark.parametrize(
    "body",
    [
        "out[threadIdx.x] = in[threadIdx.x];",
        "float4 v = in[threadIdx.x]; v.x += 1; out[threadIdx.x] = v;",
        "float4 v = in[threadIdx.x]; __syncthreads(); out[threadIdx.x] = v;",
        "extern __shared__ short s[][72]; *((float4 *)&s[threadIdx.y][0] + threadIdx.x) = *in;",
        "__shared__ half s[256]; ((float4 *)s)[threadIdx.x] = *in; __syncthreads(); *out = ((float4 *)s)[threadIdx.y];",
        "struct Big { float4 v[40]; }; *(Big *)out = *(Big *)in;",
        "struct Big { float4 v[40]; }; *(Big *)out = {};",
    ],
)
def test_a_vector_moves_in_one_piece(project, body):
    source = f"#include <cuda_fp16.h>\n__global__ void k(float4 *out, float4 *in) {{ {body} }}"
    found = accesses(project, source)
    assert found
    assert all(re.fullmatch(r"(ld|st)\.(global|shared)\.(v4\.b32|v2\.b64)", each) for each in found)


def test_tensor_cores_know_where_their_operands_are(project):
    source = """#include <mma.h>
      using namespace nvcuda::wmma;
      __global__ void k(half *a, float *c, half **anywhere) {
        __shared__ half tile[512];
        tile[threadIdx.x] = a[threadIdx.x];
        fragment<matrix_a, 16, 16, 16, half, row_major> x;
        fragment<matrix_b, 16, 16, 16, half, col_major> y;
        fragment<accumulator, 16, 16, 16, float> z = {};
        load_matrix_sync(x, tile + 256 * threadIdx.y, 16);
        load_matrix_sync(y, threadIdx.y ? tile : *anywhere, 16);
        mma_sync(z, x, y, z);
        store_matrix_sync(c, z, 16, mem_row_major);
      }"""
    found = [each for each in accesses(project, source) if each.startswith("wmma")]
    assert [re.findall("shared|global", each) for each in found] == [["shared"], [], ["global"]]


@DEVICES
@pytest.mark.gpu_kit("repairs")
def test_copies_and_fills_of_any_size_and_alignment(project, device):
    rng, cases, source = random.Random(4), [], ""
    for number in range(60):
        unit = rng.choice([1, 2, 4, 8, 16])
        size = unit * rng.choice([1, 3, 4, 8, 9, 16, 33, 64])
        step, start, fills = rng.choice([unit, 16, 48]), unit * rng.randrange(5), rng.random() < 0.3
        into_tile = "memset(at, 7, sizeof(T))" if fills else "*at = *(T *)in"
        source += f"""extern "C" __global__ void k{number}(char *out, char *in, int index) {{
          struct alignas({unit}) T {{ char bytes[{size}]; }};
          extern __shared__ char tile[];
          T *at = (T *)&tile[index * {step} + {start}];
          {into_tile};
          __syncthreads();
          T kept = *(T *)&tile[index * {step} + {start}];
          __syncthreads();
          *(T *)(out + {start}) = kept;
        }}"""
        cases.append((size, start, fills))
    given = np.frombuffer(rng.randbytes(2048), np.uint8).copy()
    with Module(project.link("k.fatbin", project.compile("k.cu", source)), device=device) as module:
        for number, (size, start, fills) in enumerate(cases):
            out, expected = np.zeros(2048, np.uint8), np.zeros(2048, np.uint8)
            module.launch(f"k{number}", out, given, 3, shared=2048)
            expected[start : start + size] = 7 if fills else given[:size]
            assert (out == expected).all(), number
