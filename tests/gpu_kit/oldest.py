"""Tests write their PTX for a new GPU. The kit has it for the oldest one that takes it."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from ptxtool.support.files import package_folders

_PTXAS = package_folders("nvidia")[0] / "cu13" / "bin" / "ptxas"
TARGETS = [("8.0", 75), ("8.0", 80), ("8.0", 90), ("8.8", 90), ("8.8", 100)]


def header(version, arch):
    return f".version {version}\n.target sm_{arch}\n.address_size 64\n"


NEWEST = header(*TARGETS[-1])


def retargeted(ptx, target):
    return ptx.replace(NEWEST.encode(), header(*target).encode(), 1)


@cache
def refused_lines(ptx):
    """The numbers of those that ptxas finds fault with, and what it said."""
    arch = re.search(rb"sm_\d+", ptx)[0].decode()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_bytes(ptx)
        command = [_PTXAS, f"-arch={arch}", "-O0", "-c", "k.ptx"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    lines = {int(each) for each in re.findall(r"line (\d+); (?:error|fatal)", done.stderr)}
    assert lines or not done.returncode, done.stderr
    return lines, done.stderr


def for_the_oldest_gpu(image):
    if not image.startswith(NEWEST.encode()):
        return image
    versions = (retargeted(image, target) for target in TARGETS)
    return next(each for each in versions if not refused_lines(each)[0])
