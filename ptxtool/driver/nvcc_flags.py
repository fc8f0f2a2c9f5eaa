"""nvcc's flags: what each means to clang, or our way to do it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ptxtool.driver.command import WITH_VALUE
from ptxtool.legalize.requests import Requests
from ptxtool.support.errors import UsageError, message
from ptxtool.toolkit import ptxas_options

USE_NVCC = "compile the file with '--compiler nvcc', or in CMake set PYPTX_CUDA_COMPILER to nvcc"
_ARCHITECTURES = "name the GPUs with --arch, or in CMake with ARCHITECTURES"
_BUILD_TYPE = "the build type decides: use --build-type Debug, or in CMake CMAKE_BUILD_TYPE"
_LINK = "'ptxtool link' writes that, by its output's suffix; in CMake, use FORMAT"

# Each row has an option's spellings, which end in = if it takes a value.
_TRANSLATED = """
    --use_fast_math -use_fast_math; --ftz= -ftz=; --prec-div= -prec-div=; --prec-sqrt= -prec-sqrt=;
    --fmad= -fmad=; --maxrregcount= -maxrregcount=; --ptxas-options= -Xptxas=;
    --resource-usage -res-usage; --compiler-options= -Xcompiler=; --std= -std=; --Werror= -Werror=;
    --extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda;
    --expt-relaxed-constexpr -expt-relaxed-constexpr; --default-stream= -default-stream=;
    --relocatable-device-code= -rdc=; --device-c -dc; --disable-warnings; --pre-include=;
    --define-macro=; --undefine-macro=; --include-path=; --system-include=; --ftemplate-depth=
"""
# These concern nvcc's own messages, its host compiler or its speed, or ask for what always happens.
_ACCEPTED = """
    --generate-line-info -lineinfo; --diag-suppress= -diag-suppress=; --diag-warn= -diag-warn=;
    --diag-error= -diag-error=; --display-error-number -err-no; -Xcudafe=; --threads= -t=;
    --Wno-deprecated-gpu-targets -Wno-deprecated-gpu-targets; --compiler-bindir= -ccbin=;
    --Wext-lambda-captures-this -Wext-lambda-captures-this; --split-compile= -split-compile=;
    --allow-unsupported-compiler -allow-unsupported-compiler; --cudart= -cudart=;
    --forward-unknown-to-host-compiler -forward-unknown-to-host-compiler;
    --forward-unknown-opts -forward-unknown-opts; --dlink-time-opt -dlto;
    --linker-options= -Xlinker=; --extra-device-vectorization -extra-device-vectorization;
    --static-global-template-stub= -static-global-template-stub=
"""
_REFUSED = {
    _ARCHITECTURES: "--gpu-architecture= -arch=; --gpu-code= -code=; --generate-code= -gencode=",
    _BUILD_TYPE: "--device-debug -G; --dopt= -dopt=; --Ofast-compile= -Ofc=",
    _LINK: """--ptx -ptx; --cubin -cubin; --fatbin -fatbin; --device-link -dlink; --lib -lib;
        --link -link; --ltoir -ltoir; --lto -lto; --optix-ir -optix-ir""",
    "'ptxtool link' drives nvlink; its --help has the options": "--nvlink-options= -Xnvlink=",
    "'ptxtool link --save-temps DIR' keeps the IR, PTX and cubins": """
        --keep -keep; --keep-dir= -keep-dir=; --source-in-ptx -src-in-ptx""",
    "'ptxtool link --remarks' says what the optimiser did": "--optimization-info= -opt-info=",
    "'ptxtool link --export' keeps a function": "--keep-device-functions -keep-device-functions",
    "our fatbins are not compressed; leave it out": "-Xfatbin=; --compress-mode= -compress-mode=",
    "name the output with -o": "--output-directory= -odir=",
    "write the options out, or put them in a file and give it as @FILE": "--options-file= -optf=",
    "mark the parameters __restrict__, or " + USE_NVCC: "--restrict -restrict",
    # clang would take these for other options of its own, and not say that it lacks them.
    USE_NVCC: """-e=; -ewp; -dw; -dryrun; -objtemp; -enable-tile; -time=; -Xcicc=; -ldir=;
        -device-stack-protector=; -device-entity-has-hidden-visibility=; -use-local-env""",
}
_NVCC_TAKES = {way_out for way_out in _REFUSED if way_out.endswith(USE_NVCC)}
# nvcc's front end sees these of the host compiler's flags too.
_SEEN_BY_THE_DEVICE = ("-D", "-U", "-I", "-fsigned-char", "-funsigned-char", "-fshort-", "-fpack-")
_PREPROCESSOR = {
    "--pre-include": "-include",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--include-path": "-I",
    "--system-include": "-isystem",
}
_MACROS = {
    ("--extended-lambda", ""): "__CUDACC_EXTENDED_LAMBDA__",
    ("--expt-relaxed-constexpr", ""): "__CUDACC_RELAXED_CONSTEXPR__",
    ("--default-stream", "per-thread"): "CUDA_API_PER_THREAD_DEFAULT_STREAM",
    ("--relocatable-device-code", "true"): "__CUDACC_RDC__",
    ("--device-c", ""): "__CUDACC_RDC__",
}
_WARNING_KINDS = ("all-warnings", "cross-execution-space-call", "default-stream-launch")
_WARNING_KINDS_SHARED = ("reorder", "deprecated-declarations")


class _Option(NamedTuple):
    name: str  # its first spelling
    has_value: bool
    way_out: str  # if it is refused


_OPTIONS = {
    spelling.rstrip("="): _Option(row.split()[0].rstrip("="), spelling.endswith("="), way_out)
    for way_out, table in (("", _TRANSLATED), ("", _ACCEPTED), *_REFUSED.items())
    for row in table.split(";")
    for spelling in row.split()
}


class Given(NamedTuple):
    """One flag of a command line."""

    words: Sequence[str]
    option: _Option | None = None  # None for one of clang's
    value: str = ""

    @property
    def name(self) -> str:
        return self.option.name if self.option else ""


def parse(words: Sequence[str]) -> Iterator[Given]:
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        spelling, equals, value = word.partition("=")
        option = _OPTIONS.get(spelling)
        if spelling == "-Werror" and not _is_nvccs_werror(equals, value, rest):
            option = None
        if option and option.has_value and not equals:
            if not rest:
                raise UsageError(f"{word} needs a value")
            value = rest.pop()
            yield Given((word, value), option, value)
        elif word in WITH_VALUE and rest:
            yield Given((word, rest.pop()))
        else:
            yield Given((word,), option, value)


def _is_nvccs_werror(equals: str, value: str, rest: Sequence[str]) -> bool:
    """clang's -Werror stands alone, or has one of its own warnings after the =."""
    if equals:
        return value.partition(",")[0] in _WARNING_KINDS
    return bool(rest) and rest[-1].partition(",")[0] in _WARNING_KINDS + _WARNING_KINDS_SHARED


def for_clang(words: Sequence[str]) -> list[str]:
    given = _allowed(words, "clang")
    flags = []
    fast = any(each.name == "--use_fast_math" for each in given)
    if _switch(given, "--ftz", fast):
        flags += ["-Xclang=-fdenormal-fp-math-f32=preserve-sign"]
    if not _switch(given, "--fmad", True):
        flags += ["-ffp-contract=off"]
    inexact = "approx" if fast else "full"
    requests = _for_ptxas(given)._replace(
        fast_functions=fast,
        division="" if _switch(given, "--prec-div", not fast) else inexact,
        approximate_roots=not _switch(given, "--prec-sqrt", not fast),
    )
    rest = [word for each in given for word in _in_clangs_words(each)]
    return [*flags, *requests.clang_flags(), *rest]


def for_nvcc(words: Sequence[str]) -> tuple[list[str], Requests]:
    """nvcc's own flags, and what has to wait for the link, since nvcc stops at PTX."""
    given = _allowed(words, "nvcc")
    ours = ("--device-c", "--relocatable-device-code", "--dlink-time-opt", "--generate-line-info")
    flags = []
    for each in given:
        if each.name == "--std":
            flags.append(f"-std={each.value.replace('gnu++', 'c++')}")
        elif each.words[0] == "-ffast-math":
            flags.append("--use_fast_math")
        elif each.words[0] == "-Werror" and not each.option:
            flags.append("--Werror=all-warnings")
        elif (
            each.name not in ours
            and each.words[0] != "-x"
            and not each.words[0].startswith(("-xc", "-fcolor-", "-fno-color-"))
        ):
            flags += each.words
    if not any(_MACROS.get((each.name, each.value)) == "__CUDACC_RDC__" for each in given):
        # We always compile for a link, which alone must not make Thrust launch from kernels.
        flags += ["-DCCCL_DISABLE_CDP", "-DCUB_DISABLE_CDP"]
    return flags, _for_ptxas(given)


def _allowed(words: Sequence[str], compiler: str) -> list[Given]:
    given = list(parse(words))
    refusals = [
        message(f"nvcc's flag {' '.join(each.words)} cannot be honoured", way_out)
        for each in given
        if (way_out := each.option and each.option.way_out)
        and not (compiler == "nvcc" and way_out in _NVCC_TAKES)
    ]
    if refusals:
        raise UsageError(*refusals)
    return given


def _in_clangs_words(given: Given) -> Sequence[str]:
    name, value = given.name, given.value
    if not name:
        return given.words
    if name in _PREPROCESSOR:
        return [word for each in value.split(",") for word in (_PREPROCESSOR[name], each)]
    if name == "--compiler-options":
        return [each for each in _listed(value) if each.startswith(_SEEN_BY_THE_DEVICE)]
    if (name, value) in _MACROS:
        return [f"-D{_MACROS[name, value]}"]
    if name == "--Werror":
        return ["-Werror"] if "all-warnings" in value else []
    if name in ("--std", "--ftemplate-depth"):
        return [f"{name[1:]}={value}"]
    return ["-w"] if name == "--disable-warnings" else []


def _listed(value: str) -> list[str]:
    return value.replace(",", " ").replace('"', " ").split()


def _switch(given: Sequence[Given], name: str, default: bool) -> bool:
    values = [each.value for each in given if each.name == name]
    if values and values[-1] not in ("true", "false"):
        raise UsageError(f"{name} is true or false, not '{values[-1]}'")
    return values[-1] == "true" if values else default


def _for_ptxas(given: Sequence[Given]) -> Requests:
    words = []
    for each in given:
        if each.name == "--ptxas-options":
            words += _listed(each.value)
        elif each.name == "--maxrregcount":
            words.append(f"--maxrregcount={each.value}")
        elif each.name == "--resource-usage":
            words.append("--verbose")
    options = ptxas_options.parse(words)
    return Requests(
        max_registers=int(options.pop("--maxrregcount", 0)), ptxas=ptxas_options.as_words(options)
    )
