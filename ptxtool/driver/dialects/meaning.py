"""What a source's flags mean to clang's device pass, to a host compiler, and to nvcc itself."""

import re
import shlex
from collections.abc import Iterator, Sequence

from ptxtool.driver.dialects.options import Given, as_one_value, parse
from ptxtool.driver.dialects.words import flattened, grouped, value_of
from ptxtool.legalize.requests import Requests
from ptxtool.support.errors import UsageError, message
from ptxtool.toolkit import ptxas_options

# Of the host compiler's flags, those that change a macro, a header or a layout.
_SEEN_BY_THE_DEVICE = re.compile(
    r"-([DUI]|i(system|quote|dirafter|nclude)|std=|pthread|f(un)?signed-char|fshort-|fpack-"
    r"|fno-(exceptions|rtti)|f(file|macro|debug)-prefix-map|m(arch|avx|sse|fma|f16c|no-(avx|sse)))"
)
_PREPROCESSOR = {
    "--pre-include": "-include",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--include-path": "-I",
    "--system-include": "-isystem",
}
_RESPELT = {
    "--disable-warnings": "-w",
    "--std": "-std={}",
    "--ftemplate-depth": "-ftemplate-depth={}",
    "--ftemplate-backtrace-limit": "-ftemplate-backtrace-limit={}",
    "--Wreorder": "-Wreorder",
    "--Wconversion": "-Wconversion",
    "--Wno-deprecated-declarations": "-Wno-deprecated-declarations",
}
_FOR_THE_HOST = {
    "--no-exceptions": "-fno-exceptions",
    "--stdlib": "-stdlib={}",
    "--fmax-errors": "-fmax-errors={}",
}
_MACROS = {
    ("--extended-lambda", ""): "__CUDACC_EXTENDED_LAMBDA__",
    ("--expt-relaxed-constexpr", ""): "__CUDACC_RELAXED_CONSTEXPR__",
    ("--default-stream", "per-thread"): "CUDA_API_PER_THREAD_DEFAULT_STREAM",
    ("--relocatable-device-code", "true"): "__CUDACC_RDC__",
    ("--device-c", ""): "__CUDACC_RDC__",
}
_WARNINGS = {
    "all-warnings": ["-Werror"],
    "reorder": ["-Werror=reorder"],
    "deprecated-declarations": ["-Werror=deprecated-declarations"],
    "cross-execution-space-call": [],  # which is always an error
}
_ONLY_QUIETENS = re.compile(r"--(diag_(suppress|warning|remark)|display_error_number)\S*|[^-]\S*")
_OF_THE_CALLER = (
    "--device-c",
    "--relocatable-device-code",
    "--dlink-time-opt",
    "--compiler-bindir",
)
_OF_CLANGS_OFFLOAD = re.compile(
    r"-x.*|-f(no-)?color-.*|-f(gpu-rdc|offload-lto.*)|--offload-.*|--cuda-.*"
)


def read(words: Sequence[str]) -> list[Given]:
    given = list(parse(words))
    refusals = [
        message(f"nvcc's flag {' '.join(each.words)} cannot be honoured", each.option.way_out)
        for each in given
        if each.option and each.option.way_out
    ]
    if refusals:
        raise UsageError(*refusals)
    return given


def last_value(words: Sequence[str], name: str) -> str:
    return ["", *(each.value for each in parse(words) if each.name == name)][-1]


def asks_for_relocatable(words: Sequence[str]) -> bool:
    given = read(words)
    return _switch(given, "--relocatable-device-code", any(g.name == "--device-c" for g in given))


def only_nvccs(words: Sequence[str]) -> str:
    """The first flag that clang has no way to honour, if there is one."""
    for each in read(words):
        if (
            (each.option and each.option.is_only_nvccs)
            or (each.name == "--Werror" and not _WARNINGS.keys() >= {*each.values})
            or (each.name == "-Xcudafe" and not all(map(_ONLY_QUIETENS.fullmatch, _passed(each))))
        ):
            return " ".join(each.words)
    return ""


def for_the_device(words: Sequence[str]) -> list[str]:
    given, flags = read(words), []
    fast = any(each.name == "--use_fast_math" for each in given)
    if _switch(given, "--ftz", fast):
        flags += ["-Xclang=-fdenormal-fp-math-f32=preserve-sign"]
    if not _switch(given, "--fmad", True):
        flags += ["-ffp-contract=off"]
    inexact = "approx" if fast else "full"
    requests = for_ptxas(words)._replace(
        fast_functions=fast,
        division="" if _switch(given, "--prec-div", not fast) else inexact,
        approximate_roots=not _switch(given, "--prec-sqrt", not fast),
    )
    flags += requests.clang_flags()
    for each in given:
        hosts = grouped(_hosts_own(each))
        flags += ["-D_OPENMP=201511"] * (("-fopenmp",) in hosts)
        flags += [
            *_for_both(each),
            *flattened([f for f in hosts if _SEEN_BY_THE_DEVICE.match(f[0])]),
        ]
    return flags


def for_the_host(words: Sequence[str]) -> list[str]:
    """In words that both GCC and clang know, unless the user's are clang's."""
    return [word for each in read(words) for word in (*_for_both(each), *_hosts_own(each))]


def for_nvcc(words: Sequence[str]) -> list[str]:
    """Without the flags that choose a phase, a host compiler or the device's debug information."""
    return [word for each in read(words) for word in _in_nvccs_words(each)]


def for_ptxas(words: Sequence[str]) -> Requests:
    asked = []
    for each in parse(words):
        if each.name == "--ptxas-options":
            asked += _passed(each)
        elif each.name == "--maxrregcount":
            asked.append(f"--maxrregcount={each.value}")
        elif each.name == "--resource-usage":
            asked.append("--verbose")
    options = ptxas_options.parse(asked)
    registers = int(options.pop("--maxrregcount", 0))
    return Requests(max_registers=registers, ptxas=ptxas_options.as_words(options))


def passed_to_the_host(*words: str) -> str:
    """One flag that gives these words to the host's compiler alone."""
    return f"-Xcompiler={as_one_value(shlex.join(words))}"


def _passed(given: Given) -> list[str]:
    """nvcc hands each value to a shell."""
    try:
        return [word for value in given.values for word in shlex.split(value)]
    except ValueError:
        raise UsageError(f"{' '.join(given.words)} has a quote that is never closed") from None


def _for_both(given: Given) -> Sequence[str]:
    name, value = given.name, given.value
    if not name:
        return given.words
    if name in _PREPROCESSOR:
        return [word for each in given.values for word in (_PREPROCESSOR[name], each)]
    if (name, value) in _MACROS:
        return [f"-D{_MACROS[name, value]}"]
    if name == "--Werror":
        return [flag for kind in given.values for flag in _WARNINGS.get(kind, ())]
    return [_RESPELT[name].format(value)] if name in _RESPELT else []


def _hosts_own(given: Given) -> list[str]:
    if given.name == "--compiler-options":
        # `-Xcompiler "-a,-b"` often arrives with its quotes.
        return [word for each in _passed(given) for word in _as_listed(each)]
    return [_FOR_THE_HOST[given.name].format(given.value)] if given.name in _FOR_THE_HOST else []


def _as_listed(word: str) -> list[str]:
    return [word] if re.match(r"-W[alp],|-D", word) else re.split(r",(?=-)", word)


def _in_nvccs_words(given: Given) -> Iterator[str]:
    first = given.words[0]
    if given.name == "--std":
        yield f"-std={given.value.replace('gnu++', 'c++')}"
    elif given.option:
        yield from (
            given.words if given.name not in (*_OF_THE_CALLER, "--generate-line-info") else ()
        )
    elif first in ("-ffast-math", "-Werror", "-w"):
        yield {"-ffast-math": "--use_fast_math", "-Werror": "--Werror=all-warnings"}.get(
            first, first
        )
    elif option := re.match(r"-(D|U|I|isystem|include$)", first):
        yield from (option[0], as_one_value(value_of(tuple(given.words), [option[0]]) or ""))
    elif first.startswith("-M"):
        yield from given.words
    elif not _OF_CLANGS_OFFLOAD.fullmatch(first):
        yield passed_to_the_host(*given.words)


def _switch(given: Sequence[Given], name: str, default: bool) -> bool:
    values = [each.value for each in given if each.name == name]
    if values and values[-1] not in ("true", "false"):
        raise UsageError(f"{name} is true or false, not '{values[-1]}'")
    return values[-1] == "true" if values else default
