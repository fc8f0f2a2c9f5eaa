import sys

import pytest
from support import ROOT, Project, ptxtool, run


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    """The objects of a program that is large enough to be split."""
    folder = tmp_path_factory.mktemp("workload")
    run(sys.executable, ROOT / "tests" / "link" / "workload.py", folder, "--kernels", 8)
    for source in folder.glob("*.c"):
        ptxtool("compile", source.name, "-o", f"{source.stem}.o", cwd=folder)
    return Project(folder)
