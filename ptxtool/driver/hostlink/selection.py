"""What the device link has to hold: the host's registered names, for which GPUs and runtimes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.driver.hostlink.carriers import Carrier
from ptxtool.driver.hostlink.registration import object_file, wrapper_of
from ptxtool.formats.container import Model
from ptxtool.inputs import host
from ptxtool.inputs.code import Object
from ptxtool.inputs.objects import Input
from ptxtool.support.errors import InputError, message, warn
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import Arch

# From the hooks that objects want, it gives the names of the program's symbols, if it can.
Trial = Callable[[Sequence[str]], bytes | None]

_STRIPS = re.compile(r"(-Wl,)?(-[sx]|--?(strip-all|discard-all))")
# Host LTO is too slow to do twice. With any of these, symbols no longer tell what was linked.
_NO_TRIAL = re.compile(r"(-Wl,)?--?(plugin-opt|retain-symbols-file|flto).*", re.S)


class Selection(NamedTuple):
    carriers: Sequence[Carrier]
    given: list[Object]  # linked in any case
    members: list[Object]  # of archives: those whose host code is linked, and registers something

    @property
    def linked(self) -> list[Object]:
        return [*self.given, *self.members]

    @property
    def registered(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in self.linked for name in each.registered))

    def inputs(self) -> list[Input]:
        """For the device link. An object of nvcc's does not list what it registers."""
        taken = {each.name for each in self.members}

        def prepared(each: Object) -> Object:
            return (
                _with_ptx_first(each)._replace(is_demanded=each.name in taken)
                if _is_nvccs(each)
                else each
            )

        contents = (each.contents for each in self.carriers)
        return [given._replace(objects=[*map(prepared, given.objects)]) for given in contents]

    def models(self) -> set[int]:
        """Empty if there is no code for NVIDIA's GPUs."""
        offloads = [(each, *offload) for each in self.linked for offload in each.offloads]
        ours = {model for _, model, triple in offloads if triple.startswith("nvptx")}
        ours &= {Model.OPENMP, Model.CUDA}
        ours |= {Model.CUDA for each in self.linked if _is_nvccs(each)}
        for each, _, triple in offloads if ours else ():
            if not triple.startswith("nvptx"):
                headline = f"{each.name} has code for {triple} too, and ptxtool links for nvptx64"
                raise InputError(message(headline, "build one program for each kind of device"))
        return ours

    def architectures(self) -> list[Arch]:
        """Those of the objects, or else of the members, for which every one of them has code."""
        wanted = _built_for(self.given) or _built_for(self.members)
        lacking = {
            arch: [each for each in self.linked if not any(code.suits(arch) for code in each.code)]
            for arch in _built_for(self.linked)
        }
        whole = [arch for arch in lacking if not lacking[arch]]
        chosen = [arch for arch in wanted if arch in whole] or whole or wanted
        for arch in wanted:
            if arch not in chosen:
                name = lacking[arch][0].name
                warn(f"the program gets no code for {arch}, because {name} has none for it")
        if not chosen:
            headline = f"{self.linked[0].name} names no GPU architecture"
            raise InputError(message(headline, "add -Xoffload-linker --arch=80, or the like"))
        return chosen


def _built_for(found: Sequence[Object]) -> list[Arch]:
    return sorted({code.arch for each in found for code in each.code if code.arch})


def _is_nvccs(each: Object) -> bool:
    return bool(each.hooks and each.code and not each.offloads)


def _with_ptx_first(each: Object) -> Object:
    """PTX joins the image's own, which keeps that fit for later GPUs and for the emulator."""
    as_ptx = {code.arch for code in each.code if code.form == "ptx"}
    return each._replace(code=[c for c in each.code if c.form == "ptx" or c.arch not in as_ptx])


def select(carriers: Sequence[Carrier], trial: Trial | None = None) -> Selection:
    """Only the host's linker knows which members it takes. Without a trial all of them count, which
    costs time but loses nothing."""
    found = [(each, carrier.whole) for carrier in carriers for each in carrier.contents.objects]
    found = [(each, whole) for each, whole in found if each.offloads or _is_nvccs(each)]
    members = [each for each, whole in found if not whole and (each.registered or _is_nvccs(each))]
    if members and trial and not any(each.host_is_bitcode for each in members):
        symbols = trial([hook for each, _ in found for hook in each.hooks])
        members = members if symbols is None else _taken(members, symbols)
    return Selection(carriers, [each for each, whole in found if whole], members)


def _taken(members: Sequence[Object], symbols: bytes) -> list[Object]:
    linked = set(host.registered_names(symbols))
    return [
        each
        for each in members
        if (
            wrapper_of(each.hooks[0]).encode() in symbols
            if _is_nvccs(each)
            else linked.issuperset(each.registered)
        )
    ]


def trial_of(line: Sequence[str], triple: str, for_the_linker: str = "") -> Trial | None:
    """Runs the host's link once more. `for_the_linker` is -Wl, if `line` calls a compiler."""
    if any(map(_NO_TRIAL.fullmatch, line)):
        return None

    def symbols(hooks: Sequence[str]) -> bytes | None:
        with scratch_folder() as scratch:
            words = [word for word in line if not _STRIPS.fullmatch(word)]
            if hooks:
                (scratch / "hooks.o").write_bytes(
                    object_file(triple, hooks=list(dict.fromkeys(hooks)))
                )
                words = with_objects(words, scratch / "hooks.o")
            options = "--strip-debug", "--no-gc-sections", "--noinhibit-exec"
            if run(
                [*words, *(for_the_linker + each for each in options), "-o", scratch / "trial"]
            ).returncode:
                return None
            tables = host.elf_sections(
                (scratch / "trial").read_bytes(), "a trial link", [".strtab"]
            )
            return next(iter(tables[".strtab"]), None)

    return symbols


def with_objects(line: Sequence[str], *paths: Path) -> list[str]:
    """Ahead of the libraries that they need."""
    at = line.index("-o") if "-o" in line else 1
    return [*line[:at], *map(str, paths), *line[at:]]
