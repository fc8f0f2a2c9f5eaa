"""Learn what the kernels of a PTX module use, by assembling it whole, as the driver would."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from ptxtool.formats.cubin import Kernel, read_cubin
from ptxtool.policy import Policy
from ptxtool.support.cache import Cache, key_of
from ptxtool.support.errors import InputError, InternalError, message
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import Arch
from ptxtool.toolkit import nvidia
from ptxtool.toolkit.cuda import Toolkit
from ptxtool.workers.pool import Crash, Workers

_OPTIMIZED = Policy("", "O3", "none", False)
_DEBUG = Policy("", "none", "full", False)


class Ptx(NamedTuple):
    name: str  # for messages
    text: str
    arch: Arch
    full_debug: bool


class TooNewError(InputError):
    """The PTX may be sound, but it comes from a newer toolkit."""


def assembled_kernels(
    modules: list[Ptx], toolkit: Toolkit, cache: Cache, workers: Workers
) -> list[list[Kernel]]:
    keys = [_key(toolkit, module) for module in modules]
    cubins = [cache.get(key) or b"" for key in keys]
    missing = [index for index, cubin in enumerate(cubins) if not cubin]
    results = workers.map("assemble", partial(_assemble, toolkit), [modules[i] for i in missing])
    for index, result in zip(missing, results, strict=True):
        if isinstance(result, Crash):
            raise InternalError(message("ptxas could not be run", result.last_words))
        cubins[index] = result
        cache.put(keys[index], result)
    return [read_cubin(cubin, ptx.name).kernels for cubin, ptx in zip(cubins, modules, strict=True)]


def assembled_here(ptx: Ptx, toolkit: Toolkit, cache: Cache) -> list[Kernel]:
    """For a process with threads, which cannot fork workers."""
    if not (cubin := cache.get(_key(toolkit, ptx))):
        with scratch_folder() as folder:
            cache.put(_key(toolkit, ptx), cubin := _assemble(toolkit, ptx, folder))
    return read_cubin(cubin, ptx.name).kernels


def _key(toolkit: Toolkit, ptx: Ptx) -> str:
    return key_of("whole ptx", toolkit.version, *ptx[1:])


def _assemble(toolkit: Toolkit, ptx: Ptx, folder: Path = Path()) -> bytes:
    policy = _DEBUG if ptx.full_debug else _OPTIMIZED
    cubin, log = nvidia.ptxas(toolkit, ptx.text, ptx.arch, policy, folder=folder)
    if not cubin and "Unresolved extern function" in log:  # it has yet to be linked
        cubin, log = nvidia.ptxas(
            toolkit, ptx.text, ptx.arch, policy, nvidia.RELOCATABLE, folder=folder
        )
    if not cubin:
        errors = [each for each in nvidia.messages(log) if each.severity != "warning"]
        errors = [each for each in errors if "assembly aborted" not in each.text]
        lines = [f"line {each.line}: " * bool(each.line) + each.text for each in errors[:5]]
        kind = TooNewError if "Unsupported .version" in log else InputError
        raise kind(message(f"ptxas rejects {ptx.name}", *lines or log.splitlines()[-1:]))
    return cubin
