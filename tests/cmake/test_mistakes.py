"""What is wrong in a CMakeLists.txt stops the configure step, with its cause."""

import pytest

HOST = "add_library(host k.c)\n"
MODULE = "pyptx_add_module(k k.c)\n"

MISTAKES = [
    ("pyptx_add_module(k k.c ARCHITECTURE 80)", "unknown argument 'ARCHITECTURE'. The keywords"),
    ("pyptx_add_module(k k.c FORMAT elf)", "unknown FORMAT 'elf'"),
    ("pyptx_add_module(k k.c FORMAT)", "FORMAT needs a value"),
    ("pyptx_add_module(k k.c ARCHITECTURES 80 BOGUS)", "unknown architecture 'bogus'"),
    ("pyptx_add_module(k k.c ARCHITECTURES 80 90 FORMAT cubin)", "holds one architecture"),
    ("pyptx_add_module(k k.c MAX_STACK big)", "MAX_STACK takes a whole number, not 'big'"),
    ("pyptx_add_module(k $<TARGET_PROPERTY:a,SOURCES>)", "cannot tell which source of k"),
    ("pyptx_add_module(k missing.cu)", "missing.cu"),
    ("pyptx_add_library(l SHARED k.c)", "either STATIC or OBJECT"),
    ("pyptx_add_library(l k.c FORMAT ptx)", "unknown argument 'FORMAT'"),
    ("pyptx_add_executable(p WIN32 k.c)", "unknown argument 'WIN32'"),
    ("pyptx_add_test(p)", "unknown argument 'p'"),
    ("pyptx_add_test(NAME p)", "give both NAME"),
    ("pyptx_add_test(NAME p COMMAND p THREADS 0)", "THREADS takes a whole number"),
    ("pyptx_add_test(NAME p COMMAND p.py THREADS 2)", "not a script"),
    ("set(PyPTX_TEST_DEVICE tpu)\npyptx_add_test(NAME p COMMAND p)", "choose auto, gpu or cpu"),
    ("set(PyPTX_DEVICE_TESTS maybe)\npyptx_add_test(NAME p COMMAND p)", "choose AUTO, ON or OFF"),
    ("set(PyPTX_ARCHITECTURES 35)\n" + MODULE, "PyPTX_ARCHITECTURES: unknown architecture 'sm_35'"),
    ("set(CMAKE_BUILD_TYPE Relase)\n" + MODULE, "did you mean 'Release'?"),
    ("set(PyPTX_POLICY_FILE none.yaml)\n" + MODULE, "none.yaml: No such file"),
    (HOST + MODULE + "pyptx_embed(host k ALIGN 8)", "unknown argument 'ALIGN'"),
    (HOST + MODULE + "pyptx_embed(k host)", "the first argument is the host"),
    (HOST + "pyptx_add_library(l k.c)\npyptx_embed(host l)", "'l' is not a module"),
    (HOST + "pyptx_embed(host k)", "there is no target 'k' yet"),
    (
        HOST + MODULE + "pyptx_add_module(j k.c)\npyptx_embed(host k)\npyptx_embed(host j NAME k)",
        "k_image already holds k",
    ),
    (HOST + MODULE + "target_link_libraries(k host)", "links host, which is built for the host"),
    (HOST + "pyptx_add_library(l k.c)\ntarget_link_libraries(host l)", "l, which is device code"),
]


@pytest.mark.parametrize(("text", "expected"), MISTAKES, ids=[each[1] for each in MISTAKES])
def test_mistake(tree, text, expected):
    tree.write("k.c", "")
    tree.lists(text, "C" if HOST in text else "NONE")
    assert expected in tree.configure(status=1)


@pytest.mark.parametrize(
    ("option", "expected"),
    [("-DPyPTX_CLANG=cc", "not a clang"), ("-DPyPTX_CUDA_PATH=/", "is not a CUDA toolkit")],
)
def test_wrong_tool(tree, option, expected):
    tree.lists("")
    assert expected in tree.configure(option, status=1)
