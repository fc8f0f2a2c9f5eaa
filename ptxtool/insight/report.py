"""Describe a file's device code. The result is the document that `inspect --json` prints."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ptxtool.device.occupancy import occupancy
from ptxtool.formats.cubin import UNBOUNDED, Kernel, read_cubin
from ptxtool.formats.ptx.file import read_ptx
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.inputs.code import DeviceCode
from ptxtool.insight.contents import read_contents
from ptxtool.insight.stack_variables import stack_reads
from ptxtool.prepare.preparer import Preparer
from ptxtool.prepare.summary import KERNEL
from ptxtool.support.cache import Cache
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import message, warn
from ptxtool.target import drivers
from ptxtool.target.arch import Arch
from ptxtool.toolkit.assemble import Ptx, TooNewError, assembled_kernels
from ptxtool.toolkit.cuda import Toolkit, find_toolkit
from ptxtool.workers.pool import Workers

Row = dict[str, Any]
FIGURES = ("registers", "spills", "stack", "shared", "constant", "occupancy")
_DEBUG_LEVELS = ("none", "lines", "full")
_START_UP_KERNEL = "_start"


class _Image(NamedTuple):
    code: DeviceCode
    arch: Arch | None
    debug: str | None
    kernels: list[Kernel]
    ptx: str = ""
    driver: drivers.Release | None = None


class Inspector:
    def __init__(self, workers: Workers, cuda_path: Path | None, threads: int | None) -> None:
        self._workers, self._cuda_path, self._threads = workers, cuda_path, threads
        self._cache = Cache()
        self._prepare = Preparer(self._cache, workers)

    def report(self, path: Path) -> Row:
        file_format, pieces = read_contents(path)
        self._prepare([code for code in pieces if code.form in ("bitcode", "ll")])
        images = [self._image(code) for code in pieces]
        shown = self._measured(_without_fallbacks(images))
        self._cache.trim()
        kernels = [self._row(path, image, kernel) for image in shown for kernel in image.kernels]
        for image in (each for each in images if each.ptx and each.debug == "lines"):
            _add_stack_reads(kernels, image, _place(path, image))
        is_program = any(row["name"] == _START_UP_KERNEL for row in kernels)
        levels = [image.debug for image in images if image.debug]
        return {
            "file": str(path),
            "format": "program" if is_program and file_format == "fatbin" else file_format,
            "architectures": [str(a) for a in sorted({i.arch for i in images if i.arch})],
            "debug": max(levels, key=_DEBUG_LEVELS.index, default=None),
            "driver": _driver(_without_fallbacks(images)),
            "images": [
                {
                    **_place(path, image),
                    "debug": image.debug,
                    "size": len(image.code.data),
                    "driver": _driver([image]),
                }
                for image in images
            ],
            "kernels": kernels,
        }

    def _image(self, code: DeviceCode) -> _Image:
        if code.form == "cubin":
            cubin = read_cubin(code.data, code.name)
            arch = max(cubin.arch, code.arch or cubin.arch)  # either may lack the suffix
            driver = drivers.for_cubin(cubin.toolkit, arch) if cubin.toolkit else None
            return _Image(code, arch, cubin.debug, cubin.kernels, driver=driver)
        if code.form == "ptx":
            return _ptx_image(code)
        if code.form not in ("bitcode", "ll"):
            return _Image(code, code.arch, None, [])
        summary = self._prepare([code])[0].summary
        names = sorted(symbol.name for symbol in summary.symbols if symbol.kind == KERNEL)
        return _Image(
            code, code.arch or Arch.named(summary.arch), summary.debug_info, [*map(Kernel, names)]
        )

    @cached_property
    def _toolkit(self) -> Toolkit:
        return find_toolkit(self._cuda_path)

    def _measured(self, images: list[_Image]) -> list[_Image]:
        modules = {
            index: Ptx(image.code.name, image.ptx, image.arch, image.debug == "full")
            for index, image in enumerate(images)
            if image.ptx and image.arch and self._can_assemble(image)
        }
        if not modules:
            return images
        try:
            results = assembled_kernels(
                [*modules.values()], self._toolkit, self._cache, self._workers
            )
        except TooNewError as error:
            warn(message(str(error), "to measure it, give a newer toolkit as --cuda-path"))
            return images
        kernels = dict(zip(modules, results, strict=True))
        return [
            each._replace(kernels=kernels.get(i, each.kernels)) for i, each in enumerate(images)
        ]

    def _can_assemble(self, image: _Image) -> bool:
        if image.arch not in self._toolkit.architectures:
            warn(
                f"{image.code.name}: CUDA {self._toolkit.version} cannot measure PTX for"
                f" {image.arch}; give a toolkit that can as --cuda-path"
            )
        return image.arch in self._toolkit.architectures

    def _row(self, path: Path, image: _Image, kernel: Kernel) -> Row:
        best = occupancy(kernel, image.arch.number, self._threads) if image.arch else None
        return {
            "name": kernel.name,
            "demangled": demangle(kernel.name),
            **_place(path, image),
            "registers": kernel.registers,
            "spills": kernel.spills,
            "stack": "unbounded" if kernel.stack == UNBOUNDED else kernel.stack,
            "stack_to_set": kernel.stack_need and kernel.stack_need.to_set,
            "stack_read_at": None if kernel.stack != 0 else [],
            "shared": kernel.shared,
            "constant": kernel.constant,
            "occupancy": best and round(best.fraction, 4),
            "threads": best and best.threads,
            "limited_by": best and best.limited_by,
        }


def stack_to_set(path: Path, cuda_path: Path | None) -> int:
    with Workers(None) as workers:
        kernels = Inspector(workers, cuda_path, None).report(path)["kernels"]
    return max((each["stack_to_set"] or 0 for each in kernels), default=0)


def _add_stack_reads(kernels: list[Row], image: _Image, place: Row) -> None:
    """A cubin's kernels get those of the PTX beside it."""
    module, names = None, {each.name for each in image.kernels}
    for row in kernels:
        is_beside = all(row[key] == place[key] for key in ("member", "architecture"))
        if is_beside and row["stack"] and row["name"] in names:
            module = module or PtxModule(image.ptx, image.code.name)
            row["stack_read_at"] = stack_reads(module, row["name"])


def _driver(images: list[_Image]) -> str | None:
    """The oldest that loads them all."""
    needed = max((each.driver for each in images if each.driver), default=None)
    return str(needed) if needed else None


def _ptx_image(code: DeviceCode) -> _Image:
    ptx = read_ptx(code.data, code.name)
    names = sorted(s.name for s in ptx.statements if s.kind == "entry" and s.is_definition)
    driver = drivers.for_ptx(drivers.ptx_version(ptx.text))
    return _Image(code, code.arch or ptx.arch, ptx.debug, [*map(Kernel, names)], ptx.text, driver)


def _without_fallbacks(images: list[_Image]) -> list[_Image]:
    """PTX that lies beside a cubin of the same kernels is only for newer GPUs."""

    def kernels(image: _Image) -> Iterator[tuple[str, Arch | None, str]]:
        return ((image.code.name, image.arch, kernel.name) for kernel in image.kernels)

    built = {each for image in images if image.code.form == "cubin" for each in kernels(image)}
    return [i for i in images if not (i.ptx and built and built.issuperset(kernels(i)))]


def _place(path: Path, image: _Image) -> Row:
    return {
        "member": image.code.name.removeprefix(str(path))[1:-1].replace(")(", "/") or None,
        "architecture": str(image.arch) if image.arch else None,
        "form": image.code.form,
    }
