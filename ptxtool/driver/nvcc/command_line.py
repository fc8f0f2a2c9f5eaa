"""Read nvcc's command line into a phase, inputs, and the flags that each source gets."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ptxtool.driver.dialects import options
from ptxtool.driver.dialects.meaning import passed_to_the_host
from ptxtool.driver.dialects.options import Given
from ptxtool.driver.dialects.response_files import MAX_DEPTH, opened
from ptxtool.support.errors import UsageError, message, suggestion

# Each phase, and the suffix of what it writes for a source.
PHASES = {
    "--compile": ".o",
    "--device-c": ".o",
    "--device-w": ".o",
    "--ptx": ".ptx",
    "--cubin": ".cubin",
    "--fatbin": ".fatbin",
    "--preprocess": "",
    "--generate-dependencies": "",
    "--generate-nonsystem-dependencies": "",
    **dict.fromkeys(("--device-link", "--lib", "--link", "--run")),
}
_OWN = """
    --compile -c; --preprocess -E; --generate-dependencies -M; --run -run; --run-args= -run-args=;
    --generate-nonsystem-dependencies -MM; --output-file= -o=; --x= -x=; --library= -l=;
    --library-path= -L=; --shared -shared; --cudadevrt= -cudadevrt=; --no-device-link -nodlink;
    --archiver-binary= -arbin=; --archive-options= -Xarchive=; --save-temps -save-temps;
    --no-compress -no-compress; --verbose -v --verbose2 -v2; --version -V; --help -h;
    --list-gpu-code -code-ls; --list-gpu-arch -arch-ls; --machine= -m=; --m64 -m64;
    --forward-unknown-to-host-linker -forward-unknown-to-host-linker; -Xptxtool=; --front-end=;
    --relocatable-ptx -reloc-ptx; --skip-ptx-semantics-check -skip-ptx-semantics-check;
    --optimize= -O=; --debug -g; --profile -pg; --step=
"""
# A source gets these under the first name, which its compilers know.
_RESPELT = """
    --define-macro= -D=; --undefine-macro= -U=; --include-path= -I=; --system-include= -isystem=;
    --pre-include= -include=; --disable-warnings -w; --Wreorder -Wreorder;
    --Wconversion -Wconversion; --ftemplate-depth= -ftemplate-depth=;
    --Wno-deprecated-declarations -Wno-deprecated-declarations;
    --ftemplate-backtrace-limit= -ftemplate-backtrace-limit=; --stdlib= -stdlib=;
    --fmax-errors= -fmax-errors=; --frandom-seed= -frandom-seed=;
    -MD --generate-dependencies-with-compile; -MMD --generate-nonsystem-dependencies-with-compile;
    -MF= --dependency-output=; -MT= --dependency-target-name=; -MP --generate-dependency-targets
"""
# With one of these, nvcc itself gets the whole command.
_FOR_NVCC_ALONE = """
    --cuda -cuda; --ltoir -ltoir; --optix-ir -optix-ir; --tile-only -tile-only; --tilebc -tilebc;
    --tilecubin -tilecubin; --tilefatbin -tilefatbin; --clean-targets -clean; --time= -time=;
    --extensible-whole-program -ewp; --prune -prune; --nvprune-options= -Xnvprune=;
    --host-linker-script= -hls=; --augment-host-linker-script -aug-hls; --relocatable-link -r;
    --compile-as-tools-patch -astoolspatch; --keep-device-functions -keep-device-functions;
    --target-directory= -target-dir=; --safety-compatibility -safety-compat; --concat -concat;
    --dont-use-profile -noprof; --qpp-config= -qpp-config=;
    --force-cl-env-setup -force-cl-env-setup;
    --input-drive-prefix= -idp=; --dependency-drive-prefix= -ddp=; --drive-prefix= -dp=
"""
_OF_THE_COMMAND, _ALONE = options.table(_OWN), options.table(_FOR_NVCC_ALONE)
_OPTIONS = options.OPTIONS | _OF_THE_COMMAND | options.table(_RESPELT) | _ALONE
_JOINED = re.compile(r"(-[DUILlO]|-isystem|-x(?=c)|-t(?=\d)|-M[FT])=?(.+)", re.S)
_FORWARDING = "--forward-unknown-to-host-compiler", "--forward-unknown-opts", "--step"
_TO_THE_HOST = {"--optimize": "-O{}", "--debug": "-g", "--profile": "-pg"}
_CHOICES = {
    "--x": "c c++ cu",
    "--cudart": "none shared static",
    "--cudadevrt": "none static",
    "--machine": "64",
    "--default-stream": "legacy null per-thread",
    "--front-end": "auto clang nvcc",
    "--dopt": "on",
}


class CommandLine:
    def __init__(self, arguments: Sequence[str]) -> None:
        before, after = (os.environ.get(f"NVCC_{each}_FLAGS", "") for each in ("PREPEND", "APPEND"))
        self.given = list(_parsed([*shlex.split(before), *arguments, *shlex.split(after)]))
        for each in self.given:
            if each.name in _CHOICES and each.value not in _CHOICES[each.name].split():
                hint = suggestion(each.value, _CHOICES[each.name].split())
                raise UsageError(message(f"{each.name} cannot be '{each.value}'", hint))
            if _is_unknown(each) and not self.has(*_FORWARDING, "--forward-unknown-to-host-linker"):
                hint = suggestion(each.words[0].partition("=")[0], _OPTIONS)
                way_out = "an option for the host's compiler goes after -Xcompiler"
                headline = f"unknown option {each.words[0]}"
                raise UsageError(message(headline, hint * hint.startswith("did"), way_out))

    def has(self, *names: str) -> bool:
        return any(each.name in names for each in self.given)

    def value(self, name: str, default: str = "") -> str:
        return [default, *(each.value for each in self.given if each.name == name)][-1]

    def values(self, name: str) -> list[str]:
        return [value for each in self.given if each.name == name for value in each.values]

    @property
    def phase(self) -> str:
        asked = list(dict.fromkeys(each.name for each in self.given if each.name in PHASES))
        # These say what kind of object another phase makes, or what the device link writes.
        images = ["--cubin", "--fatbin"] * self.has("--device-link")
        for minor in "--compile", "--device-c", "--device-w", *images:
            if len(asked) > 1 and minor in asked:
                asked.remove(minor)
        if len(asked) > 1:
            raise UsageError(f"{asked[0]} and {asked[1]} ask for different results; give one")
        return asked[0] if asked else "--link"

    @property
    def for_nvcc_alone(self) -> str:
        firsts = (each.words[0] for each in self.given)
        return next((word for word in firsts if word.partition("=")[0] in _ALONE), "")

    @property
    def is_from_cmake(self) -> bool:
        """It always gives this flag, which people seldom do."""
        return self.has(_FORWARDING[0])

    @property
    def files(self) -> list[Path]:
        return [Path(each.words[0]) for each in self.given if is_file(each)]

    @property
    def source_flags(self) -> list[str]:
        """In the dialect that every route has."""
        return [word for each in self.given for word in _for_a_source(each)]

    def in_single_words(self, leaving: Collection[str]) -> list[str]:
        """Its options, such that a tool which knows only GCC's takes no value for a file."""
        kept = (each for each in self.given if not is_file(each) and each.name not in leaving)
        return [word for each in kept for word in _spelt_out(each)]


def is_file(given: Given) -> bool:
    return not (given.option or given.words[0].startswith("-"))


def is_for_the_linker(given: Given) -> bool:
    return _is_unknown(given) and given.words[0].startswith("-Wl,")


def _is_unknown(given: Given) -> bool:
    return not (given.option or is_file(given))


def _parsed(words: Sequence[str], depth: int = 0) -> Iterator[Given]:
    for each in options.parse([word for word in words if word], _OPTIONS):
        if not each.option and (joined := _JOINED.fullmatch(each.words[0])):
            each = Given(each.words, _OPTIONS[joined[1]], joined[2])
        if each.name != "--options-file" and not each.words[0].startswith("@"):
            yield each
        elif depth == MAX_DEPTH:
            raise UsageError(f"files of options nest deeper than the limit of {MAX_DEPTH}")
        else:
            files = [f"@{name}" for name in paths(each)] if each.option else each.words
            yield from _parsed(opened(files), depth + 1)


def paths(given: Given) -> list[str]:
    """A path that exists keeps its commas."""
    return [given.value] if os.path.exists(given.value) else [v.strip('"') for v in given.values]


def _for_a_source(given: Given) -> Sequence[str]:
    name, option = given.name, given.option
    if not option:
        is_hosts = _is_unknown(given) and not is_for_the_linker(given)
        return [passed_to_the_host(*given.words)] * is_hosts
    if name in _TO_THE_HOST:
        return [passed_to_the_host(_TO_THE_HOST[name].format(given.value))]
    if name in ("--include-path", "--system-include", "--pre-include"):
        return [f"{name}={options.as_one_value(each)}" for each in paths(given)]
    return [] if option.way_out or name in _OF_THE_COMMAND or name in _ALONE else _spelt_out(given)


def _spelt_out(given: Given) -> Sequence[str]:
    if not given.option:
        return given.words
    if not given.option.has_value:
        return [given.name]
    return [given.name, given.value] if given.name[:2] == "-M" else [f"{given.name}={given.value}"]
