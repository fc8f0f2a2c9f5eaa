"""A kit's files. Each is named by its content, so what two tests both record is kept once."""

import hashlib
import io
import os
import pickle
import zlib
from typing import NamedTuple

import numpy as np


class Array(NamedTuple):
    """As .npy, which NumPy 1 and 2 both read; their pickles differ."""

    data: bytes
    is_scalar: bool


def frozen(argument):
    """A kernel's argument as it is now."""
    if isinstance(argument, bytearray):
        return bytearray(argument)
    if argument is None or type(argument) in (bool, int, float, bytes):
        return argument
    np.save(file := io.BytesIO(), np.asarray(argument), allow_pickle=False)
    return Array(file.getvalue(), isinstance(argument, np.generic))


def thawed(argument):
    if not isinstance(argument, Array):
        return frozen(argument)
    array = np.load(io.BytesIO(argument.data))
    return array[()] if argument.is_scalar else array


class Entry(NamedTuple):
    area: str
    test: str
    case: object


class Store:
    def __init__(self, folder):
        self.folder = folder

    def add_image(self, data):
        return self._add("images", data, data)

    def image(self, name):
        return zlib.decompress((self.folder / "images" / name).read_bytes())

    def add(self, entry):
        """The cases of one test function are a group, which one process runs."""
        group = entry.test.partition("[")[0].replace("::", ".").rpartition("/")[2]
        self._add(f"cases/{group}", repr(entry.case).encode(), pickle.dumps(entry, 4))

    def groups(self):
        return sorted(each.name for each in self.folder.glob("cases/*"))

    def entries(self, group):
        paths = sorted((self.folder / "cases" / group).iterdir())
        return [pickle.loads(zlib.decompress(path.read_bytes())) for path in paths]

    def _add(self, kind, identity, data):
        path = self.folder / kind / hashlib.sha256(identity).hexdigest()[:16]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(zlib.compress(data))
        partial.replace(path)
        return path.name
