"""What CUDA's headers say: the names of its functions, its constants, and its structures."""

import re
import struct
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.S)
_TYPEDEF = re.compile(r"\*PFN_(cu\w+?)_v(\d+)(_pt\w\w)?\)")
_FIELD = re.compile(r"([\w ]+?)\s+(\w+)(?:\[(\d+)\])?\s*;")
_CODES = {"size_t": "Q", "char": "s", "cudaUUID_t": "16s"}  # all other fields have 32 bits


class Headers(NamedTuple):
    version: int  # 13050 is 13.5
    runtime_errors: dict[str, int]
    driver_errors: dict[str, int]
    attributes: dict[str, int]  # of a device; the runtime has the same numbers
    driver_symbols: dict[str, list[tuple[int, str]]]  # each function's, from each version on
    structures: dict[str, list[tuple[str, str]]]  # each field, with its code for `struct`

    def pack(self, structure: str, values: Mapping[str, object]) -> bytes:
        """A field without a value is zero. An array's is a tuple."""
        data = b""
        for name, code in self.structures[structure]:
            data += bytes(-len(data) % struct.calcsize(code[-1]))
            value = values.get(name)
            given = value if isinstance(value, tuple) else (value,)
            data += bytes(struct.calcsize(code)) if value is None else struct.pack(code, *given)
        return data


def read(folder: Path) -> Headers:
    driver, runtime, typedefs = (
        _COMMENT.sub("", (folder / name).read_text(encoding="utf-8"))
        for name in ("cuda.h", "driver_types.h", "cudaTypedefs.h")
    )
    (version,) = re.findall(r"#define CUDA_VERSION (\d+)", driver)
    attributes = _constants(r"CU_DEVICE_ATTRIBUTE_(\w+)", driver)
    return Headers(
        int(version),
        _constants(r"\b(cudaSuccess|cudaError\w+)", runtime),
        _constants(r"\b(CUDA_SUCCESS|CUDA_ERROR_\w+)", driver),
        attributes,
        _symbols(typedefs),
        {name: _fields(name, runtime) for name in ("cudaDeviceProp", "cudaFuncAttributes")},
    )


def _constants(name: str, header: str) -> dict[str, int]:
    return {found: int(value) for found, value in re.findall(rf"{name}\s*=\s*(\d+)\b", header)}


def _symbols(typedefs: str) -> dict[str, list[tuple[int, str]]]:
    """A function's second form ends in _v2, and so on. A form for per-thread streams is the same
    as the one before it."""
    symbols: dict[str, list[tuple[int, str]]] = defaultdict(list)
    forms: dict[str, int] = defaultdict(int)
    found = {(name, int(version), ending) for name, version, ending in _TYPEDEF.findall(typedefs)}
    for name, version, per_thread in sorted(found):
        forms[name] += not per_thread
        symbols[name].append(
            (version, f"{name}{f'_v{forms[name]}' * (forms[name] > 1)}{per_thread}")
        )
    return symbols


def _fields(structure: str, header: str) -> list[tuple[str, str]]:
    (body,) = re.findall(rf"struct __device_builtin__ {structure}\s*\{{(.*?)\}}", header, re.S)
    fields = _FIELD.findall(body)
    return [(name, count + _CODES.get(kind.strip(), "i")) for kind, name, count in fields]
