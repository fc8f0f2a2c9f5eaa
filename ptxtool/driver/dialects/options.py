"""nvcc's options for the compile of a source. Every route takes these, among clang's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ptxtool.driver.dialects.words import WITH_VALUE
from ptxtool.support.errors import UsageError

# Each row has an option's spellings, which end in = if it takes a value.
_TRANSLATED = """
    --use_fast_math -use_fast_math; --ftz= -ftz=; --prec-div= -prec-div=; --prec-sqrt= -prec-sqrt=;
    --fmad= -fmad=; --maxrregcount= -maxrregcount=; --ptxas-options= -Xptxas=;
    --resource-usage -res-usage; --compiler-options= -Xcompiler=; --std= -std=; --Werror= -Werror=;
    --extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda;
    --expt-relaxed-constexpr -expt-relaxed-constexpr; --default-stream= -default-stream=;
    --relocatable-device-code= -rdc=; --device-c -dc; --disable-warnings; --pre-include=;
    --define-macro=; --undefine-macro=; --include-path=; --system-include=; --ftemplate-depth=;
    --ftemplate-backtrace-limit=; --fmax-errors=; --Wreorder; --Wconversion;
    --Wno-deprecated-declarations; --no-exceptions -noeh; --stdlib=; --compiler-bindir= -ccbin=
"""
# These concern messages that only nvcc has or how it spends its time, or ask for what always is.
_ALREADY_SO = """
    --generate-line-info -lineinfo; --diag-suppress= -diag-suppress=; --diag-warn= -diag-warn=;
    --display-error-number -err-no; --no-display-error-number -no-err-no; -Xcudafe=;
    --brief-diagnostics= -brief-diag=; --threads= -t=; --jobserver -jobserver;
    --Wno-deprecated-gpu-targets -Wno-deprecated-gpu-targets; --utf-8 -utf-8;
    --simt-only -simt-only;
    --Wext-lambda-captures-this -Wext-lambda-captures-this; --split-compile= -split-compile=;
    --split-compile-extended= -split-compile-extended=; --frandom-seed=;
    --allow-unsupported-compiler -allow-unsupported-compiler; --cudart= -cudart=;
    --forward-unknown-to-host-compiler -forward-unknown-to-host-compiler;
    --forward-unknown-opts -forward-unknown-opts; --dlink-time-opt -dlto --lto -lto;
    --gen-opt-lto -gen-opt-lto; --extra-device-vectorization -extra-device-vectorization;
    --linker-options= -Xlinker=; --static-global-template-stub= -static-global-template-stub=;
    --device-entity-has-hidden-visibility= -device-entity-has-hidden-visibility=
"""
# A source with one of these goes through nvcc's front end.
_ONLY_NVCCS = """
    --restrict -restrict; --entries= -e=; -Xcicc=; --enable-tile -enable-tile;
    --tile-preview= -tile-preview=; --tileiras-options= -Xtileiras=; --diag-error= -diag-error=;
    --device-stack-protector= -device-stack-protector=; --libdevice-directory= -ldir=;
    --Wdefault-stream-launch -Wdefault-stream-launch; --jump-table-density= -jtd=;
    --Wmissing-launch-bounds -Wmissing-launch-bounds; --fdevice-sanitize= -fdevice-sanitize=;
    --no-host-device-initializer-list -nohdinitlist; --no-host-device-move-forward -nohdmoveforward;
    --apply-controls= -apply-controls=; --fdevice-syntax-only -fdevice-syntax-only;
    --fdevice-time-trace= -fdevice-time-trace=; --source-in-ptx -src-in-ptx;
    --fdevice-time-trace-granularity= -fdevice-time-trace-granularity=
"""
# These are for a whole command line. Where there is none, they get our way to do the same.
_OF_A_COMMAND_LINE = {
    "name the GPUs with --arch, or in CMake with ARCHITECTURES": """
        --gpu-architecture= -arch=; --gpu-code= -code=; --generate-code= -gencode=""",
    "the build type decides: use --build-type Debug, or in CMake CMAKE_BUILD_TYPE": """
        --device-debug -G; --dopt= -dopt=; --Ofast-compile= -Ofc=""",
    "'ptxtool link' writes that, by its output's suffix; in CMake, use FORMAT": """
        --ptx -ptx; --cubin -cubin; --fatbin -fatbin; --device-link -dlink; --lib -lib;
        --link -link; --ltoir -ltoir; --optix-ir -optix-ir; --device-w -dw;
        --extensible-whole-program -ewp""",
    "'ptxtool link' drives nvlink; its --help has the options": "--nvlink-options= -Xnvlink=",
    "'ptxtool link --save-temps DIR' keeps the IR, PTX and cubins": """
        --keep -keep; --keep-dir= -keep-dir=; --objdir-as-tempdir -objtemp""",
    "'ptxtool link --remarks' says what the optimiser did": "--optimization-info= -opt-info=",
    "'ptxtool link --export' keeps a function": "--keep-device-functions -keep-device-functions",
    "'ptxtool link --time-trace' shows where the time goes": "--time= -time=",
    "only ptxtool-nvcc compresses its fatbins; leave it out": """
        -Xfatbin=; --compress-mode= -compress-mode=""",
    "name the output with -o": "--output-directory= -odir=",
    "write the options out, or put them in a file and give it as @FILE": "--options-file= -optf=",
    "leave it out": "--dryrun -dryrun; --use-local-env -use-local-env",
}
_WARNING_KINDS = """all-warnings cross-execution-space-call default-stream-launch
    missing-launch-bounds ext-lambda-captures-this""".split()  # noqa: SIM905
_WARNING_KINDS_SHARED = ("reorder", "deprecated-declarations")


class Option(NamedTuple):
    name: str  # its first spelling
    has_value: bool
    is_only_nvccs: bool = False
    way_out: str = ""  # if it needs a whole command line


def table(rows: str, *, is_only_nvccs: bool = False, way_out: str = "") -> dict[str, Option]:
    return {
        each.rstrip("="): Option(row[0].rstrip("="), each.endswith("="), is_only_nvccs, way_out)
        for row in map(str.split, rows.split(";"))
        for each in row
    }


OPTIONS = table(_TRANSLATED) | table(_ALREADY_SO) | table(_ONLY_NVCCS, is_only_nvccs=True)
for _way_out, _rows in _OF_A_COMMAND_LINE.items():
    OPTIONS |= table(_rows, way_out=_way_out)


class Given(NamedTuple):
    """One flag of a command line."""

    words: Sequence[str]
    option: Option | None = None  # None for one of clang's
    value: str = ""

    @property
    def name(self) -> str:
        return self.option.name if self.option else ""

    @property
    def values(self) -> list[str]:
        """nvcc splits at commas outside double quotes. A backslash takes a character as it is."""
        items = re.findall(r'(?:"(?:\\.|[^"\\])*"|\\.|[^,])+', self.value, re.S)
        return [re.sub(r"\\(.)", r"\1", each, flags=re.S) for each in items]


def as_one_value(text: str) -> str:
    return re.sub(r'[\\,"]', r"\\\g<0>", text)


def parse(words: Sequence[str], options: Mapping[str, Option] = OPTIONS) -> Iterator[Given]:
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        spelling, equals, value = word.partition("=")
        option = options.get(spelling)
        if spelling == "-Werror" and not _is_nvccs_werror(equals, value, rest):
            option = None
        if option and option.has_value and not equals:
            if not rest:
                raise UsageError(f"{word} needs a value")
            value = rest.pop()
            yield Given((word, value), option, value)
        elif option and equals and not option.has_value:
            yield Given((word,))
        elif word in WITH_VALUE and rest:
            yield Given((word, rest.pop()))
        else:
            yield Given((word,), option, value)


def _is_nvccs_werror(equals: str, value: str, rest: Sequence[str]) -> bool:
    """clang's -Werror stands alone, or has one of its own warnings after the =."""
    if equals:
        return value.partition(",")[0] in _WARNING_KINDS
    return bool(rest) and rest[-1].partition(",")[0] in (*_WARNING_KINDS, *_WARNING_KINDS_SHARED)
