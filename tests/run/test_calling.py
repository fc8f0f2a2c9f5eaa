"""Kernels by their source names, with typed arrays, tensors and buffers that stay."""

import ctypes
from array import array

import numpy as np
import pytest
from run.kit import SOURCES
from support import Project

from ptxtool.device.image import LoadableImage
from ptxtool.run import KernelError, Module
from ptxtool.support.errors import InputError, UsageError


def build(folder, compiler="clang", build_type="Release", suffix="fatbin"):
    project, options = Project(folder), ("--arch", "80", "--build-type", build_type)
    project.ptxtool("compile", SOURCES / "names.cu", "-o", "k.o", "--compiler", compiler, *options)
    return project.link(f"k.{suffix}", "k.o", *options)


@pytest.fixture(scope="module", params=["clang", "nvcc"])
def image(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("names"), request.param)


@pytest.fixture
def module(image):
    with Module(image, device="cpu") as loaded:
        yield loaded


class Tensor:
    """Offers DLPack alone, as PyTorch's tensors do."""

    def __init__(self, values, device=1):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, lambda: (device, 0)


class OldTensor(Tensor):
    def __init__(self, values):
        super().__init__(values)
        self.__dlpack__ = lambda: values.__dlpack__()


class Grid(ctypes.Structure):
    _fields_ = (("cells", ctypes.c_void_p), ("count", ctypes.c_int))


@pytest.mark.parametrize(
    ("name", "code", "rest", "expected"),
    [
        ("ns::twice<float>", "f", [], 10),
        ("ns::twice<unsigned>", "I", [], 10),
        ("::ns::twice< unsigned int >(unsigned int *)", "i", [], 10),
        ("constant<7, true>", "i", [], -7),
        ("constant", "i", [], -7),
        ("scale(float *, const float *)", "f", [array("f", [2])], 6),
        ("scale(double*, size_t)", "d", [4], 20),
        ("own", "i", [], 1),
        ("unnamed", "i", [], 2),
    ],
)
def test_source_names(module, name, code, rest, expected):
    values = array(code, [5])
    module.launch(name, values, *rest)
    assert values[0] == expected


def test_a_variable_by_its_source_name(module):
    module.write("ns::calls", np.int32(40))
    module.launch("ns::twice<float>", np.ones(2, "f4"), block=2)
    assert module.read("ns::calls") == np.int32(42).tobytes()


def test_an_ambiguous_or_wrong_name(module):
    with pytest.raises(InputError, match="names 2 kernels") as raised:
        module.launch("ns::twice", None)
    assert "ns::twice<float>(float*)" in str(raised.value)
    assert "ns::twice<unsigned int>(unsigned int*)" in str(raised.value)
    with pytest.raises(InputError, match="did you mean 'ns::twice<float>'"):
        module.launch("twice<float>", None)


@pytest.mark.parametrize(
    ("index", "right", "wrong"),
    [
        (0, "f4", "f8"),
        (0, "c8", "i4"),
        (1, "f2", "f4"),
        (1, "u2", "u1"),
        (3, "u8", "f4"),
        (4, "i1", "f8"),
    ],
)
def test_the_elements_have_to_suit_the_pointer(module, index, right, wrong):
    arguments = [bytearray(16), None, np.zeros(2), None, None, np.zeros(2)]
    arguments[index] = np.zeros(16, right)
    module.launch("mixed", *arguments)
    for wrap in (np.asarray, Tensor, module.buffer):
        arguments[index] = wrap(np.zeros(16, wrong))
        with pytest.raises(
            TypeError, match=f"argument {index + 1} of 'mixed': expected .* elements"
        ):
            module.launch("mixed", *arguments)


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_debug_information_tells_the_types_of_a_c_kernel(tmp_path, compiler):
    for suffix in ("cubin", "ptx") if compiler == "clang" else ("cubin",):
        image = LoadableImage(build(tmp_path, compiler, "Debug", suffix))
        assert image.debug_types["plain"] == ["int", "float*", "float*"]
    with Module(build(tmp_path, compiler, "Debug"), device="cpu") as module:
        out = np.zeros(1, "f4")
        module.launch("plain", 2, np.float32([4]), out)
        assert out[0] == 8
        with pytest.raises(TypeError, match=r"argument 2 .* for float\*, got float64"):
            module.launch("plain", 2, np.ones(1), out)


@pytest.mark.parametrize("tensor", [Tensor, OldTensor])
def test_tensors_are_updated_in_place(module, tensor):
    values = np.arange(8, dtype="f4")
    module.launch("ns::twice<float>", tensor(values[2:].reshape(2, 3)), block=6)
    assert values.tolist() == [0, 1, 4, 6, 8, 10, 12, 14]


def test_tensors_that_cannot_be_written_or_used(module):
    values = np.ones((2, 2), "f4")
    with pytest.raises(TypeError, match="not contiguous"):
        module.launch("ns::twice<float>", Tensor(values.T))
    with pytest.raises(TypeError, match="not on the CPU"):
        module.launch("ns::twice<float>", Tensor(values, device=2))
    with pytest.raises(TypeError, match="big-endian"):
        module.launch("ns::twice<float>", values.astype(">f4"))
    values.flags.writeable = False
    module.launch("ns::twice<float>", Tensor(values))
    assert values[0, 0] == 1


def test_a_buffer_stays_on_the_device(module):
    cells = module.buffer(np.float32([1, 2, 3]))
    for _ in range(2):
        module.launch("step", Grid(cells.address, 3), block=32)
    module.launch("ns::twice<float>", cells, block=3)
    assert cells.read(np.empty(3, "f4")).tolist() == [6, 8, 10]
    cells.write(bytes(12))
    assert cells.read() == module.buffer(12).read() == bytes(12)
    with pytest.raises(ValueError, match="has 12 bytes, not 8"):
        cells.write(bytes(8))
    with pytest.raises(TypeError, match="float32 elements, not int32"):
        cells.read(np.empty(3, "i4"))


def test_a_buffer_is_not_used_after_its_end(module, image):
    cells = module.buffer(4)
    with Module(image, device="cpu") as other, pytest.raises(UsageError, match="another module"):
        other.launch("ns::twice<float>", cells)
    grid = Grid(cells.address, 1)
    cells.free()
    with pytest.raises(UsageError, match="freed"):
        module.launch("ns::twice<float>", cells)
    with pytest.raises(KernelError, match="after it was freed"):
        module.launch("step", grid)
