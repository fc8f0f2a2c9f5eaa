"""CUB, Thrust, cooperative groups and libcu++ give right results, and no report."""

import pytest
from cudahost.kit import PROGRAMS, nvcc
from support import DEVICES, also_for_this_gpu, ptxtool


@pytest.fixture(scope="module", params=[80, 90])  # the later one copies in bulk
def program(request, tmp_path_factory):
    options = *also_for_this_gpu(request.param), "--extended-lambda", "-w"
    return nvcc(PROGRAMS / "collectives.cu", tmp_path_factory.mktemp("collectives") / "a", *options)


@DEVICES
@pytest.mark.parametrize("case", ["device_wide", "block_wide", "groups", "libcudacxx"])
def test_no_false_alarm(program, case, device):
    assert not ptxtool("run", f"--device={device}", program, case).stderr
