import pytest
from offload_support import Offload


@pytest.fixture
def work(tmp_path):
    return Offload(tmp_path)
