"""The kit notices what differs, by a small one with wrong expectations."""

import sys

import numpy as np
import pytest
from gpu_kit import pack
from gpu_kit.oldest import for_the_oldest_gpu
from gpu_kit.shipped.cases import Form, Instructions, Kernels, Launch, Program
from gpu_kit.shipped.store import Entry, Store, frozen
from run.kit import kernel
from support import SCRIPTS, run

NAN, ONE = 0x7FC00000, 0x3F800000


@pytest.fixture
def store(tmp_path):
    pack.start(tmp_path / "a kit")
    return Store(tmp_path / "a kit")


def replay(store, *options, before=(), **more):
    return run(*before, sys.executable, store.folder / "run", *options, **more)


def add_kernel(store, name, body, result, *, status=0, image=for_the_oldest_gpu):
    step = Launch("k", {}, [frozen(np.int32([0]))], [frozen(np.int32([result]))], status)
    store.add(Entry("kernels", name, Kernels(store.add_image(image(kernel(body))), [step], 0)))


def test_each_kind_of_case_can_differ(store, project):
    add_kernel(store, "right", "st.u32 [%out], 7;", 7)
    add_kernel(store, "wrong", "st.u32 [%out], 7;", 8)
    add_kernel(store, "faulty", "trap;", 0)
    add_kernel(store, "not faulty", "", 0, status=1)
    image = store.add_image(kernel(f"mad.wide.u32 %own, %t, 40, %out; st.u64 [%own], {NAN};"))
    rows = frozen(np.uint64([[[each, 5, 0, 0, 0] for each in (NAN + 1, ONE, ONE)]]))
    forms = [Form("mov", 32, 0x7F800000, 1)]
    store.add(
        Entry(
            "instructions", "rows", Instructions(image, forms, rows, frozen([[True, True, False]]))
        )
    )
    program = project.program("p.c", '#include <stdio.h>\nint main(void) { puts("x 1.001"); }')
    for tolerance in 0.0, 0.01:
        case = Program(
            store.add_image(program.read_bytes()), [], [], {}, {}, "", 0, "x 1\n", "", tolerance, ""
        )
        store.add(Entry("library", "program", case))
    said = " ".join(replay(store, "--device=cpu", status=1).stdout.split())
    assert "wrong k: argument 1 has 7 at 0, not 8" in said
    assert "not faulty k: it should have faulted" in said
    assert "mov of 0x5 is 0x7fc00000, not 0x3f800000 (1 of 3 rows differ)" in said
    assert "it prints 'x 1.001', not 'x 1'" in said
    assert "instructions 0 1 0 kernels 1 3 0 library 1 1 0" in said
    assert said.endswith("FAILED: 5 of 7, listed above")


def test_a_kernel_that_never_ends_does_not_hold_up_the_report(store):
    add_kernel(store, "spins", "again: bra again;", 0)
    assert "not finished in time" in replay(store, "--device=cpu", "--seconds=2", status=1).stdout


def test_through_a_driver_with_nothing_else_installed(store, tmp_path):
    """The emulator is the driver here, and plays sm_80."""
    add_kernel(store, "right", "st.u32 [%out], 7;", 7)
    add_kernel(store, "for sm_100", "st.u32 [%out], 7;", 8, image=bytes)
    for name in "llvmlite", "cramjam", "yaml", "ziglang":
        (store.folder / f"{name}.py").write_text("raise ImportError")
    driver = SCRIPTS / "ptxtool", "run", "--device=cpu", "--arch=80"
    said = " ".join(replay(store, before=driver).stdout.split())
    assert "(sm_80), with a driver for CUDA 13" in said and "kernels 1 0 1" in said
    assert "no GPU" in replay(store, env={"CUDA_VISIBLE_DEVICES": ""}, status=77).stderr


def test_only_a_kit_is_replaced(store, tmp_path):
    add_kernel(store, "old", "", 0)
    pack.start(store.folder)
    assert store.groups() == []
    assert len(list(pack.shortcomings(store.folder))) == 2
    with pytest.raises(ValueError, match="neither empty nor a GPU kit"):
        pack.start(tmp_path)
