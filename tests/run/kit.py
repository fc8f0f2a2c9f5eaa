"""What the tests of `ptxtool run` share."""

import tempfile
from array import array
from functools import cache
from pathlib import Path

from gpu_kit.oldest import NEWEST, refused_lines
from support import GPUS, Project

from ptxtool.run import launch

SOURCES = Path(__file__).parent / "sources"


def kernel(body, before=""):
    """PTX for k(out). %out is that pointer, %own the thread's own word there, %t its number."""
    return f"""{NEWEST}{before}
.visible .entry k(.param .u64 out) {{
  .reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<9>, %t; .reg .b64 %d<9>, %out, %own;
  ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %out;
{body}
  ret;
}}
""".encode()


def assembled(ptx):
    """The same PTX, once ptxas has agreed that it is PTX."""
    lines, said = refused_lines(ptx)
    assert not lines, said
    return ptx


@cache
def built(source, by="clang", arch=80, flags=()):
    """The fatbin of a .cu file. `by` is a compiler, or Debug for clang with no optimisation."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        common = "--arch", arch, "--build-type", "Debug" if by == "Debug" else "Release"
        compiler = "--compiler", "nvcc" if by == "nvcc" else "clang"
        project.ptxtool("compile", source, "-o", "k.o", *common, *compiler, "--", *flags)
        # nvcc's PTX is too new for most drivers.
        gpus = [f"{each}-real" for each in GPUS if by == "nvcc" and each > arch]
        listed = "--arch", ",".join([str(arch), *gpus])
        return project.link("k.fatbin", "k.o", *common, *listed).read_bytes()


def words(ptx, count=1, **geometry):
    """The 32-bit words that k(out) leaves in a zeroed buffer."""
    out = array("I", [0] * count)
    launch(ptx, "k", out, device="cpu", **geometry)
    return out.tolist()
