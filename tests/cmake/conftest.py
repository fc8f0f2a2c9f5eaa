import pytest
from cmake_support import Tree


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)
