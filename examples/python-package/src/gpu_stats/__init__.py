"""Statistics on a GPU, or on the CPU where there is none."""

from array import array
from importlib.resources import files

from ptxtool.run import launch


def histogram(data: bytes) -> list[int]:
    """How often each of the 256 values occurs."""
    image = (files(__name__) / "kernels.fatbin").read_bytes()
    counts = array("I", [0] * 256)
    launch(image, "histogram", len(data), data, counts, grid=4, block=64)
    return list(counts)
