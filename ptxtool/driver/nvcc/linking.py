"""-dlink, -lib and the link of a program or a shared library."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.driver import plan
from ptxtool.driver.dialects import meaning
from ptxtool.driver.hostlink import carriers, registration
from ptxtool.driver.hostlink.selection import Selection, select
from ptxtool.driver.nvcc import targets
from ptxtool.driver.nvcc.command_line import CommandLine, is_file, is_for_the_linker, paths
from ptxtool.driver.passes import nvcc
from ptxtool.inputs.host import OUR_HOOK
from ptxtool.link.job import Job
from ptxtool.policy import policy_for
from ptxtool.support.errors import InputError
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import Target
lazy from ptxtool.driver.hostlink.device_link import link_for_cuda

_RUNTIMES = {"static": ["-lcudart_static", "-lrt", "-lpthread", "-ldl"], "shared": ["-lcudart"]}


class Linker(NamedTuple):
    command: CommandLine
    job: Job  # with the targets that the command names, if any
    policy_file: Path | None
    home: Path
    objects: Sequence[Path]  # for each file of the command: itself, or what it was compiled to

    @property
    def library_flags(self) -> list[str]:
        return [f"-L{self.home / 'lib64' / 'stubs'}", f"-L{self.home / 'lib64'}"]

    @property
    def _folders(self) -> list[str]:
        given = (each for each in self.command.given if each.name == "--library-path")
        return [*(f"-L{path}" for each in given for path in paths(each)), *self.library_flags]

    def _inputs(self) -> Iterator[str]:
        """In the command's order."""
        objects = iter(self.objects)
        for each in self.command.given:
            if is_file(each):
                yield str(next(objects))
            elif each.name == "--library":
                yield from (f"-l{name}" for name in each.values)
            elif each.name == "--linker-options":
                for word in (word for value in each.values for word in shlex.split(value)):
                    yield from ("-Xlinker", word)
            elif is_for_the_linker(each):
                yield from each.words

    def _files(self, words: Sequence[str]) -> dict[Path, bool]:
        return carriers.input_files(words, [Path(each[2:]) for each in self._folders])

    def device_link(self, form: str = "object") -> bytes | None:
        """None if no input waits for one. `form` may also be cubin or fatbin."""
        files = self._files(list(self._inputs()))
        if not (hooks := carriers.unserved_hooks(files)):
            return None
        if not any(each.startswith(OUR_HOOK) for each in hooks) and self.job.toolkit.has("nvcc"):
            return self._by_nvcc(form)
        selection = select(carriers.carriers(files))
        job = self.job._replace(targets=self._targets(selection))
        if any(each.is_for_debugging for each in selection.given):  # as nvcc would keep them
            job = job._replace(policy=policy_for("Debug", self.policy_file))
        return link_for_cuda(job, selection, self._triple, form)

    def _targets(self, selection: Selection) -> tuple[Target, ...]:
        """A newer GPU's cubin is made from what the objects were compiled for. Libraries such as
        CUB ask the cubin for that, and choose their launches by it."""
        built = selection.architectures()
        codes = list(targets.codes_of(self.job.targets or map(Target, built)))
        newest = (max(filter((gpu or arch).can_run, built), default=arch) for arch, gpu in codes)
        return targets.merged(zip(newest, (gpu for _, gpu in codes), strict=True))

    @property
    def _triple(self) -> str:
        return plan.host_compiler(self.command.source_flags).triple

    def _by_nvcc(self, form: str) -> bytes:
        """All the device code is nvcc's, and may be in forms that only it links."""
        flags = self.command.source_flags
        words = ["-dlink", *[f"-{form}"] * (form != "object"), *nvcc.code_flags(self.job.targets)]
        words += ["-ccbin", plan.host_compiler(flags).path, "-Xcompiler=-fPIC"]
        words += ["-dlto"] * self.command.has("--dlink-time-opt")
        inputs = map(str, self._files(list(self._inputs())))
        with scratch_folder() as scratch:
            files = [each for each in inputs if each.endswith((".o", ".a"))]
            command = [nvcc.program(self.job.toolkit), *words, *files, "-o", f"{scratch}/linked"]
            if run(command, capture=False, overriding=nvcc.READ_ONCE).returncode:
                raise InputError("nvcc's device link failed")
            return (scratch / "linked").read_bytes()

    def nothing_to_register(self) -> bytes:
        return registration.object_file(self._triple)

    def host_link(self, output: Path, registered: Sequence[Path]) -> list[str]:
        flags = self.command.source_flags
        compiler = plan.host_compiler(flags).path
        runtime = ["-lcudadevrt"] * (self.command.value("--cudadevrt") != "none")
        runtime += _RUNTIMES.get(self.command.value("--cudart", "static"), [])
        runtime += ["-lstdc++", "-lm"] * ("++" not in Path(compiler).name)
        inputs = [*map(str, registered), *self._inputs()]
        # No loader looks in the wheels by itself.
        shared = (each for each in self._files([*inputs, *runtime]) if each.suffix == ".so")
        ours = {each.resolve().parent for each in shared if each.parent == self.home / "lib64"}
        rpath = [word for folder in sorted(ours) for word in ("-Xlinker", f"-rpath={folder}")]
        own = [each for each in meaning.for_the_host(flags) if not each.startswith(("-M", "-std="))]
        own += ["-shared"] * self.command.has("--shared")
        group = ["-Wl,--start-group", *inputs, *self._folders, *runtime, "-Wl,--end-group"]
        return [compiler, *own, *group, *rpath, "-o", str(output)]

    def archive(self, output: Path) -> list[str]:
        archiver = self.command.value("--archiver-binary", "ar")
        extra = [word for each in self.command.values("--archive-options") for word in each.split()]
        return [archiver, "crs", *extra, str(output), *map(str, self.objects)]
