"""What each phase does with one source."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from ptxtool.driver import both_sides, objects, plan
from ptxtool.driver.dialects import meaning
from ptxtool.driver.fallback import by_either
from ptxtool.driver.flags import architecture_list
from ptxtool.driver.headers import folders
from ptxtool.driver.job import Compile
from ptxtool.driver.nvcc.command_line import CommandLine
from ptxtool.driver.nvcc.targets import codes_of
from ptxtool.driver.passes import device, nvcc
from ptxtool.driver.passes.outcome import Made, NeedsNvcc
from ptxtool.formats.fatbin import read_fatbin
from ptxtool.link.job import Job
from ptxtool.policy import Policy
from ptxtool.support.cache import key_of, own_source_digest
from ptxtool.support.errors import InputError, UsageError, message
from ptxtool.support.process import run
from ptxtool.target.arch import Target
from ptxtool.toolkit.cuda import Toolkit
lazy from ptxtool.driver.preprocessing import preprocessed

_OF_OTHER_INPUTS = {
    ".i": "cpp-output",
    ".ii": "c++-cpp-output",
    ".s": "assembler",
    ".S": "assembler-with-cpp",
}
_LINKED_AS_THEY_ARE = (".o", ".obj", ".a", ".so", ".lib", ".res", ".lo")


class Sources(NamedTuple):
    command: CommandLine
    targets: tuple[Target, ...]
    policy: Policy
    toolkit: Toolkit
    policy_file: Path | None = None

    @property
    def identity(self) -> str:
        """What a compiler cache cannot tell from the command and the sources."""
        return key_of(own_source_digest(), self.toolkit.version, self.policy)

    def language(self, path: Path) -> str | None:
        """None for a file that goes to the linker."""
        if path.suffix.lower() in _LINKED_AS_THEY_ARE or ".so." in path.name:
            return None
        named = self.command.value("--x").replace("cu", "cuda")
        known = plan.LANGUAGES | _OF_OTHER_INPUTS
        suffix = path.suffix or path.name  # projects ask for the host's version with a file `.c`
        if found := named or known.get(suffix) or known.get(suffix.lower()):
            return found
        way_out = "name it .cu, .c or .cpp, or give its language with -x cu, -x c or -x c++"
        raise UsageError(message(f"cannot tell what to do with {path}", way_out))

    def job(self, source: Path, output: Path, flags: list[str]) -> Compile:
        _, targets, policy, toolkit, policy_file = self
        gpus, is_relocatable = [each.arch for each in targets], meaning.asks_for_relocatable(flags)
        job = plan.for_both_sides(
            source, output, gpus, policy, toolkit, flags, is_relocatable=is_relocatable
        )
        compiler = self.command.value("--front-end", "auto")
        return plan.as_nvcc(job)._replace(compiler=compiler, policy_file=policy_file)

    def compile(self, source: Path, output: Path, flags: list[str], linking: Job) -> None:
        if self.language(source) == "cuda":
            job = self.job(source, output, flags)
            both_sides.compile_both_sides(job, linking._replace(targets=self.targets))
        else:
            self.by_the_host(source, output, flags, "-c")

    def by_the_host(self, source: Path, output: Path | None, flags: list[str], phase: str) -> None:
        done = run(self.host_command(source, output, flags, phase), capture=False)
        if done.returncode or (output and not output.exists()):
            raise InputError(f"cannot compile {source}")

    def host_command(
        self, source: Path, output: Path | None, flags: list[str], phase: str
    ) -> list[str]:
        language, toolkit = self.language(source) or "", self.toolkit
        words = meaning.for_the_host(flags)
        words = [each for each in words if "++" in language or not each.startswith("-std=c++")]
        # sccache asks a step what compiler it is, and would take nvcc's apart again.
        own = [*folders.version_macros(toolkit), *["-D__NVCC__"] * (not self.command.has("--step"))]
        own += [architecture_list([each.arch for each in self.targets])]
        own += [f"-isystem{each}" for each in folders.runtime_folders(toolkit)]
        own += [f"-idirafter{each}" for each in folders.library_folders(toolkit)]
        name = f"./{source}" if str(source).startswith(("-", "@")) else str(source)
        files = [phase, "-x", language, name, *(["-o", str(output)] if output else [])]
        return [plan.host_compiler(flags).path, *own, *words, *files]

    def image(self, source: Path, output: Path, flags: list[str], linking: Job) -> None:
        """For -ptx, -cubin and -fatbin."""
        job, phase = self.job(source, output, flags), self.command.phase
        kind = phase[2:]
        codes = list(codes_of(self.targets))
        count = len({arch if kind == "ptx" else gpu for arch, gpu in codes} - {None})
        if kind != "fatbin" and count != 1:
            headline = f"-{kind} writes code for one architecture, and the command names {count}"
            raise UsageError(message(headline, "name one, as in -arch=sm_80, or use -fatbin"))

        def ours() -> Made:
            if job.host and job.host.is_relocatable:
                raise NeedsNvcc(f"only nvcc writes relocatable code with -{kind}")
            made = objects.run_passes(job, objects.for_each_gpu(job, device.run_pass))
            only = linking._replace(targets=self._for_only(kind))
            data = both_sides.image(job, only, objects.packed(job, made))
            entries = read_fatbin(data, str(output))
            return objects.together(data if kind == "fatbin" else entries[0].payload, made)

        def nvccs() -> Made:
            own = [phase, *nvcc.code_flags(self.targets)]
            own += ["-rdc=true"] * meaning.asks_for_relocatable(flags)
            return objects.run_passes(job, [lambda each, to: nvcc.run_nvcc(each, own, to)])[0]

        objects.write(job, by_either(job, ours, nvccs))

    def _for_only(self, kind: str) -> tuple[Target, ...]:
        targets = self.targets
        if kind == "ptx":
            targets = (targets[0]._replace(real=False, virtual=True, also=()),)
        elif kind == "cubin":
            targets = tuple(t._replace(virtual=False) for t in targets if t.real or t.also)
        return targets

    def preprocess(self, source: Path, output: Path | None, flags: list[str], phase: str) -> None:
        """`phase` is -E, -M or -MM."""
        if self.language(source) != "cuda":
            return self.by_the_host(source, output, flags, phase)
        job = self.job(source, output or Path(os.devnull), flags)
        made = preprocessed(job, self.targets, phase, self.identity)
        if output:
            objects.write(job, made)
        else:
            sys.stderr.write(made.log)
            sys.stdout.buffer.write(made.data)
