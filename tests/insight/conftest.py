import json
from pathlib import Path

import pytest
from support import Project


class Build(Project):
    def inspect(self, *arguments, **options):
        return json.loads(self.ptxtool("inspect", "--json", *arguments, **options).stdout)

    def kernels(self, *arguments):
        return {kernel["name"]: kernel for kernel in self.inspect(*arguments)["kernels"]}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """kernels.cu as an object, PTX, a cubin and a fatbin."""
    build = Build(tmp_path_factory.mktemp("built"))
    source = Path(__file__).with_name("kernels.cu").read_text()
    name = build.compile("kernels.cu", source, "--arch=80")
    build.link("kernels.ptx", name)
    build.link("kernels.cubin", name)
    build.link("kernels.fatbin", name, "--arch=80,90-virtual")
    return build


@pytest.fixture
def build(tmp_path):
    return Build(tmp_path)
