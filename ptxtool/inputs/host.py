"""Host objects that carry device code: clang's fat objects, and nvcc's relocatable ones."""

import json
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from ptxtool.formats import elf
from ptxtool.support.errors import InputError, message
lazy from ptxtool.ir import llvm
lazy from ptxtool.ir.syntax import string_bytes
lazy from ptxtool.support.cache import Cache, digest, key_of
lazy from ptxtool.workers.pool import Crash, Workers

CONTAINERS, _FATBINS = ".llvm.offloading", "__nv_relfatbin"
# A relocatable object of ours, or of nvcc's, calls a function that only a device link defines.
OUR_HOOK, NVCCS_HOOK = "__ptxtool_device_link_", "__cudaRegisterLinkedBinary_"
HOOK_MARKS = OUR_HOOK.encode(), NVCCS_HOOK.encode()
_EMBEDDED = "llvm.embedded.object"  # in host bitcode, the variable that becomes that section
# A file that spells none of these has no device code, and need not be parsed.
CLANGS_MARKS, NVCCS_MARKS = (CONTAINERS.encode(), _EMBEDDED.encode()), (_FATBINS.encode(),)
# clang gives each entry of the host's registration table a symbol. A dot after the name starts a
# number that makes it unique, and a name that starts with one is no device symbol.
_ENTRY = re.compile(rb"offloading\.entry\.([^.\0]+)")


class Cargo(NamedTuple):
    containers: Sequence[bytes] = ()
    fatbins: Sequence[bytes] = ()
    registered: Sequence[str] = ()  # the kernels and variables that the host will look up
    hooks: Sequence[str] = ()


def registered_names(symbol_names: bytes) -> list[str]:
    found = dict.fromkeys(_ENTRY.findall(symbol_names))
    return [name.decode(errors="surrogateescape") for name in found]


def cargo_of(data: bytes, name: str) -> Cargo:
    if not any(mark in data for mark in (*CLANGS_MARKS, *NVCCS_MARKS)):
        return Cargo()
    return _of_elf(data, name) if data.startswith(elf.MAGIC) else _of_bitcode(data, name)


def elf_sections(data: bytes, name: str, wanted: Sequence[str]) -> dict[str, list[bytes]]:
    """The contents of the sections with these names."""
    with _refusing_damage(name):
        file = elf.Elf(data)
    return {each: file.all_named(each) for each in wanted}


def _of_elf(data: bytes, name: str) -> Cargo:
    sections = elf_sections(data, name, (CONTAINERS, _FATBINS, ".strtab"))
    registered = registered_names(b"\0".join(sections[".strtab"]))
    wanted = [hook for hook, is_defined in hooks_in(data, name).items() if not is_defined]
    return Cargo(sections[CONTAINERS], sections[_FATBINS], registered, wanted)


def hooks_in(data: bytes, name: str) -> dict[str, bool]:
    """Each with whether this file defines it."""
    if not (data.startswith(elf.MAGIC) and any(mark in data for mark in HOOK_MARKS)):
        return {}
    with _refusing_damage(name):
        symbols = elf.Elf(data).symbols()
    return {s.name: bool(s.section) for s in symbols if s.name.startswith((OUR_HOOK, NVCCS_HOOK))}


def _refusing_damage(name: str) -> AbstractContextManager[None]:
    return elf.refusing_damage(
        f"{name} is a truncated or damaged ELF file", "compile the file again"
    )


def _of_bitcode(data: bytes, name: str) -> Cargo:
    """With -flto the host's code is bitcode too, and only LLVM can read its variables."""
    cache, key = Cache(), key_of("cargo of host bitcode", digest(data))
    stored = cache.get(key)
    if stored is None:
        with Workers(1) as workers:
            (result,) = workers.map("read", _read_variables, [data])
        if isinstance(result, Crash | str):
            cause = result if isinstance(result, str) else result.last_words
            headline = f"{name} is host bitcode that cannot be read: {cause}"
            raise InputError(message(headline, "compile the file again, without -flto"))
        cache.put(key, stored := result)
    containers, registered = json.loads(stored)
    return Cargo([bytes.fromhex(each) for each in containers], (), registered)


def _read_variables(data: bytes) -> bytes | str:
    try:
        variables = list(llvm.read(data).global_variables)
    except RuntimeError as error:
        return str(error).strip().splitlines()[-1]
    texts = (str(each) for each in variables if each.name.startswith(_EMBEDDED))
    values = (re.search(rf' c("[^"]*"), section "{CONTAINERS}"', text) for text in texts)
    containers = [string_bytes(value[1]).hex() for value in values if value]
    names = b"\0".join(each.name.encode() for each in variables)
    return json.dumps([containers, registered_names(names)]).encode()
