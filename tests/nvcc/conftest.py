import pytest
from nvcc_support import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
