import random

import pytest
from run.kit import kernel, words
from support import CUDA, run

from ptxtool.formats.fatbin import read_fatbin
from ptxtool.support.errors import InputError

PTX = kernel("st.u32 [%out], 5;")


@pytest.fixture(params=["none", "speed", "size"])
def fatbin(request, tmp_path):
    (tmp_path / "k.ptx").write_bytes(PTX)
    run(CUDA / "bin" / "ptxas", "-arch=sm_100a", "k.ptx", "-o", "k.cubin", cwd=tmp_path)
    images = ["--image3=kind=elf,sm=100a,file=k.cubin", "--image3=kind=ptx,sm=100,file=k.ptx"]
    compression = [f"--compress-mode={request.param}", "--compress-all"][
        : 1 + (request.param != "none")
    ]
    run(CUDA / "bin" / "fatbinary", "--create=k.fatbin", *compression, *images, cwd=tmp_path)
    return (tmp_path / "k.fatbin").read_bytes()


def test_entries(fatbin, tmp_path):
    cubin, ptx = read_fatbin(fatbin, "k.fatbin")
    assert (cubin[:3], ptx[:3]) == (("cubin", 100, "a"), ("ptx", 100, ""))
    assert cubin.payload.rstrip(b"\0") == (tmp_path / "k.cubin").read_bytes().rstrip(b"\0")
    assert words(fatbin) == [5]
    assert read_fatbin(fatbin * 2, "twice") == [cubin, ptx] * 2


def test_damage_is_an_input_error(fatbin):
    draw = random.Random(4)
    for _ in range(100):
        with pytest.raises(InputError, match=r"k\.fatbin is a damaged fatbin"):
            read_fatbin(fatbin[: draw.randrange(1, len(fatbin))], "k.fatbin")
    refused = 0
    for at in range(160):
        try:
            read_fatbin(fatbin[:at] + b"\xff" + fatbin[at + 1 :], "k.fatbin")
        except InputError:
            refused += 1
    assert refused > 20
