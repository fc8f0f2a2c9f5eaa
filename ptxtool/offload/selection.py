"""What the device link has to hold: the host's registered names, for which GPUs and runtimes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.formats.container import Model
from ptxtool.inputs import host
from ptxtool.inputs.code import Object
from ptxtool.offload.carriers import Carrier
from ptxtool.offload.command import Command
from ptxtool.support.errors import InputError, message, warn
from ptxtool.support.process import run
from ptxtool.target.arch import Arch

_STRIPS = re.compile(r"-[sx]|--?(strip-all|discard-all)")
# Host LTO is too slow to do twice. With any of these, symbols no longer tell what was linked.
_NO_TRIAL = re.compile(r"--?(plugin-opt|retain-symbols-file).*", re.S)


class Selection(NamedTuple):
    given: list[Object]  # linked in any case
    members: list[Object]  # of archives: those whose host code is linked, and registers something
    registered: tuple[str, ...]

    @property
    def _all(self) -> list[Object]:
        return [*self.given, *self.members]

    def models(self) -> set[int]:
        """Empty if there is no code for NVIDIA's GPUs."""
        offloads = [(each, *offload) for each in self._all for offload in each.offloads]
        ours = {model for _, model, triple in offloads if triple.startswith("nvptx")}
        ours &= {Model.OPENMP, Model.CUDA}
        for each, _, triple in offloads if ours else ():
            if not triple.startswith("nvptx"):
                headline = f"{each.name} has code for {triple} too, and ptxtool links for nvptx64"
                raise InputError(message(headline, "build one program for each kind of device"))
        return ours

    def architectures(self) -> list[Arch]:
        """Those of the objects, or else of the members, for which every one of them has code."""
        wanted = _built_for(self.given) or _built_for(self.members)
        lacking = {
            arch: [each for each in self._all if not any(code.suits(arch) for code in each.code)]
            for arch in _built_for(self._all)
        }
        whole = [arch for arch in lacking if not lacking[arch]]
        chosen = [arch for arch in wanted if arch in whole] or whole or wanted
        for arch in wanted:
            if arch not in chosen:
                name = lacking[arch][0].name
                warn(f"the program gets no code for {arch}, because {name} has none for it")
        if not chosen:
            headline = f"{self._all[0].name} names no GPU architecture"
            raise InputError(message(headline, "add -Xoffload-linker --arch=80, or the like"))
        return chosen


def _built_for(objects: Sequence[Object]) -> list[Arch]:
    return sorted({c.arch for each in objects if each.offloads for c in each.code if c.arch})


def select(command: Command, carriers: Sequence[Carrier], scratch: Path) -> Selection:
    found = [(each, carrier.whole) for carrier in carriers for each in carrier.contents.objects]
    given = [each for each, whole in found if whole and each.offloads]
    members = [each for each, whole in found if not whole and each.offloads and each.registered]
    names = dict.fromkeys(name for each in (*given, *members) for name in each.registered)
    has_bitcode = any(each.host_is_bitcode for each in members)
    if members and not has_bitcode and (linked := _trial_link(command, scratch)) is not None:
        members = [each for each in members if linked.issuperset(each.registered)]
        names = dict.fromkeys(name for each in (*given, *members) for name in each.registered)
    return Selection(given, members, tuple(names))


def _trial_link(command: Command, scratch: Path) -> set[str] | None:
    """Only the host's linker knows which members it takes, so ask it. None if that cannot be
    told; then all of them count, which costs time but loses nothing."""
    linker = command.values("--linker-path")
    if not linker or any(map(_NO_TRIAL.fullmatch, command.host_words)):
        return None
    trial = scratch / "trial"
    words = [word for word in command.host_words if not _STRIPS.fullmatch(word)]
    words += ["--strip-debug", "--no-gc-sections", "--noinhibit-exec", "-o", str(trial)]
    if run([linker[-1], *words]).returncode:
        return None
    names = host.elf_sections(trial.read_bytes(), str(command.output), [".strtab"])[".strtab"]
    return set(host.registered_names(names[0])) if names else None
