"""LLVM's offload container, and the host files around it."""

import random
import struct

import pytest
from offload_support import Offload
from support import run, system_tool

from ptxtool.formats import bitcode
from ptxtool.formats.container import OffloadImage, pack, unpack
from ptxtool.inputs import objects
from ptxtool.support.errors import InputError

TRIPLE = "nvptx64-nvidia-cuda"
# Where the header, the entry and the first string keep their offsets and sizes.
FIELDS = {"size": 8, "entry": 16, "table": 40, "count": 48, "image": 56, "length": 64, "key": 72}


def random_images(rng):
    return [
        OffloadImage(
            rng.randbytes(rng.choice([0, 1, 8, rng.randrange(300)])),
            rng.choice([TRIPLE, "amdgcn-amd-amdhsa", "é"]),
            rng.choice(["sm_80", "sm_90a", ""]),
            rng.randrange(6),
            rng.randrange(3),
        )
        for _ in range(rng.randint(1, 4))
    ]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, width = rng.randrange(len(data)), rng.choice([1, 1, 4, 8])
        data[at : at + width] = rng.choice([rng.randbytes(width), b"\xff" * width, bytes(width)])
    return bytes(data)


def test_containers_in_a_row_come_back_whatever_pads_them():
    rng = random.Random(1)
    for _ in range(300):
        images = random_images(rng)
        data = b"".join(pack([image]) + bytes(rng.choice([0, 8, 24])) for image in images)
        assert unpack(data, "x") == images


def test_llvm_reads_ours_and_we_read_llvms(tmp_path):
    tool = system_tool("llvm-offload-binary-22", "llvm-22")
    (tmp_path / "ours").write_bytes(pack([OffloadImage(b"payload", TRIPLE, "sm_90a")]))
    run(tool, "ours", "--image=file=out.bc,arch=sm_90a", cwd=tmp_path)
    assert (tmp_path / "out.bc").read_bytes() == b"payload"
    image = f"--image=file=out.bc,triple={TRIPLE},arch=sm_80,kind=cuda,feature=+ptx80"
    run(tool, "-o", "theirs", image, cwd=tmp_path)
    theirs = unpack((tmp_path / "theirs").read_bytes(), "x")
    assert theirs == [OffloadImage(b"payload", TRIPLE, "sm_80", 2, 2)]


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("value", [4096, 1 << 32, 1 << 63, (1 << 64) - 1])
def test_an_offset_or_size_out_of_range_is_refused(field, value):
    data = bytearray(pack([OffloadImage(b"payload", TRIPLE, "sm_80")]))
    struct.pack_into("<Q", data, FIELDS[field], value)
    with pytest.raises(InputError, match=r"a\.o: damaged offload container at byte 0: .* range"):
        unpack(bytes(data), "a.o")


def test_every_truncation_is_refused():
    data = pack([OffloadImage(b"12345678", TRIPLE, "sm_80")])
    for length in range(1, len(data)):
        with pytest.raises(InputError, match="damaged offload container"):
            unpack(data[:length], "x")


def test_any_damage_gives_an_error_or_parts_of_the_file():
    rng, refused = random.Random(2), 0
    for _ in range(3000):
        data = damaged(pack(random_images(rng)), rng)
        try:
            assert all(image.data in data for image in unpack(data, "x"))
        except InputError as error:
            refused += 1
            assert str(error).startswith("x: damaged offload container")
    assert 500 < refused < 3000


@pytest.fixture(scope="module")
def fat_object(tmp_path_factory):
    work = Offload(tmp_path_factory.mktemp("fat"))
    return (work.folder / work.cuda("é k", "__global__ void k() {}", gpus=(80, 90))).read_bytes()


def test_bitcode_tells_its_target_and_source(fat_object):
    pieces = objects.code_in("k.o", ".o", fat_object)
    assert [str(code.arch) for code in pieces] == ["sm_80", "sm_90"]
    assert bitcode.origin(pieces[0].data) == (TRIPLE, "é k.cu")


def test_a_damaged_fat_object_gives_an_error_that_names_it(fat_object):
    rng, refused = random.Random(3), 0
    headers = struct.unpack_from("<Q", fat_object, 0x28)[0]
    for _ in range(600):
        start, end = rng.choice([(16, 64), (headers, len(fat_object)), (64, headers)])
        data = fat_object[:start] + damaged(fat_object[start:end], rng) + fat_object[end:]
        try:
            objects.code_in("k.o", ".o", data[: rng.choice([None] * 9 + [headers + 70])])
        except InputError as error:
            refused += 1
            assert str(error).startswith("k.o")
    assert refused > 60
