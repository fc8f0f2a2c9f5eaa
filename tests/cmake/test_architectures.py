import re
import shlex

from cmake_support import images
from support import KERNEL, run

GRAPH = """
pyptx_add_library(unused a.c b.cu)
pyptx_add_library(follower a.c)
pyptx_add_library(deep a.c)
pyptx_add_library(pinned a.c ARCHITECTURES 86)
pyptx_add_library(generic a.c ARCHITECTURES OFF)
target_link_libraries(follower PRIVATE $<$<BOOL:1>:deep> generic)

pyptx_add_module(old a.c ARCHITECTURES sm_80)
pyptx_add_module(new a.c ARCHITECTURES 100-real 90-virtual)
pyptx_add_module(adopter a.c)
pyptx_add_module(changed a.c)
set_property(TARGET changed PROPERTY PYPTX_ARCHITECTURES 89)
target_link_libraries(old follower)
target_link_libraries(new follower pinned)
target_link_libraries(adopter follower pinned)

set(PyPTX_ARCHITECTURES "90;75")
pyptx_add_module(by_default a.c)
pyptx_add_module(text a.c FORMAT ptx)
"""


def test_who_is_compiled_for_what(tree):
    tree.write("a.c", "")
    tree.write("b.cu", "")
    tree.lists(GRAPH)
    tree.configure()
    commands = run("ninja", "-C", tree.binary, "-t", "commands").stdout.splitlines()

    def gpus(target, source="a.c"):
        (command,) = (line for line in commands if f"-o CMakeFiles/{target}.dir/{source}" in line)
        found = re.search(
            r"cmake-compile --arch=(\S+,\S+)|(?:-march|--offload-arch)=(\w+)", command
        )
        starts_python = shlex.split(command)[0].endswith("ptxtool")
        assert starts_python == (target == "unused" or bool(found and found[1]))  # it has CUDA
        return found and (found[1] or found[2])

    assert (gpus("unused"), gpus("unused", "b.cu")) == (None, "sm_75")
    assert gpus("follower") == gpus("deep") == "sm_80,sm_86,sm_90,sm_100"
    assert (gpus("pinned"), gpus("generic")) == ("sm_86", None)
    assert (gpus("adopter"), gpus("changed")) == ("sm_86", "sm_89")
    assert (gpus("by_default"), gpus("text")) == ("sm_75,sm_90", "sm_75")


def test_real_and_virtual_reach_the_fatbin_through_response_files(tree):
    tree.write("k.c", f"{KERNEL} void k(int *out) {{ *out = __CUDA_ARCH__; }}")
    tree.lists("pyptx_add_module(k k.c)")
    tree.configure(
        "-DPyPTX_ARCHITECTURES=80-real;90-virtual", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1"
    )
    tree.build()
    assert images(tree.output("k.fatbin")) == ["sm_80.cubin", "sm_90.ptx"]


def test_error_for_one_architecture_names_it_and_leaves_no_object(tree):
    tree.write("k.c", "#if __CUDA_ARCH__ == 900\n#error not here\n#endif\n")
    tree.lists("pyptx_add_library(k k.c ARCHITECTURES 80 90)")
    tree.configure()
    assert re.search(r"not here(?s:.*)cannot compile \S+k.c for sm_90", tree.build(status=1))
    assert not list(tree.binary.rglob("k.c.o"))
