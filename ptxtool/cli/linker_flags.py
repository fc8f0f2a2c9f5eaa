"""The flags that compiler drivers and Unix linkers take, as build systems pass them."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from ptxtool.errors import InputError, UsageError, message
from ptxtool.files import read_input

MAX_RESPONSE_BYTES = 64 << 20
MAX_RESPONSE_DEPTH = 16
MAX_ARGUMENTS = 1_000_000

# These ask for what every link does, or they concern compiling or a host's executable format.
_HARMLESS = re.compile(
    r"--?((start|end)-group|(no-)?gc-sections|(no-)?as-needed|no-undefined|static(-\S+)?|Bstatic"
    r"|Bdynamic|(no-)?pie|rdynamic|export-dynamic|(no-)?warn-common|build-id(=\S+)?|sort-common"
    r"|eh-frame-hdr|(no-)?demangle|(no-)?color-diagnostics|hash-style=\S+|lto-O\d|icf=(none|safe))"
    r"|-[()]|-O[0-3sgz]?|-Ofast|-g\S*|-f(?!use-ld|sanitize=|profile|coverage)\S+|-W\S*|-w|-[DUI].+"
    r"|--?(std|stdlib|rtlib|cuda-feature|cuda-path-ignore-env|resource-dir|rpath(-link)?)=\S*"
    r"|-(pthread|pipe|ansi|pedantic\S*|m64|nogpu\w+|nostd\w*inc\S*|emit-llvm|Qunused-arguments)"
    r"|--target=nvptx64\S*|--no-cuda-version-check|-(isystem|idirafter|iquote|stdlib\+\+-isystem).+",
    re.S,
)
_HARMLESS_WITH_VALUE = re.compile(
    r"-([DUIz]|isystem|idirafter|iquote|include|Xclang|target|rpath(-link)?|stdlib\+\+-isystem)"
)
_IMPOSSIBLE = {
    r"--?(shared|dynamiclib|soname.*)": "a GPU has no shared libraries; build a static one",
    r"-T.*|--(version-)?script.*": "there are no linker scripts for device code",
    r"-fsanitize=.*|-fprofile.*|-fcoverage.*|--coverage": "its runtime does not exist for GPUs",
    r"--wrap.*|--defsym.*": "rename the symbol in the source, or use a weak definition",
    r"--target=.*": "ptxtool links for nvptx64 only",
    r"-fuse-ld=.*": "ptxtool is the linker",
}
_SYNONYMS = {"-march": "--arch", "-mcpu": "--arch", "--offload-arch": "--arch", "-arch": "--arch"}


def expand(arguments: Iterable[str]) -> list[str]:
    """Open response files, unwrap -Wl, and -Xlinker, and drop what is harmless."""
    opened = []
    for word in with_response_files(arguments):
        opened.append(word)
        if len(opened) > MAX_ARGUMENTS:
            raise InputError(f"the response files hold more than {MAX_ARGUMENTS} arguments")
    return list(_without_harmless(iter(opened)))


def with_response_files(arguments: Iterable[str], depth: int = 0) -> Iterator[str]:
    for argument in arguments:
        if argument.startswith("-Wl,"):
            yield from with_response_files(argument.split(",")[1:], depth)
        elif argument.startswith("@"):
            if depth == MAX_RESPONSE_DEPTH:
                raise InputError(f"{argument[1:]}: response files nest more than {depth} deep")
            yield "-Xlinker"  # counts, so that files which hold only each other meet the limit
            yield from with_response_files(_response_file(Path(argument[1:])), depth + 1)
        else:
            yield argument


def _response_file(path: Path) -> list[str]:
    text = read_input(path, MAX_RESPONSE_BYTES).decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise InputError(message(f"{path} is not text in UTF-8", "save it as UTF-8"))
    try:
        return (
            shlex.split(text) if re.search(r"[\"'\\]", text) else re.findall(r"[^ \t\r\n]+", text)
        )
    except ValueError as error:
        raise InputError(f"{path}: {str(error).lower()}") from None


def _without_harmless(words: Iterator[str]) -> Iterator[str]:
    for word in (word for word in words if word not in ("", "-Xlinker")):
        name, equals, value = word.partition("=")
        if word[0] != "-":
            yield word
        elif word == "-mllvm":
            yield f"--mllvm={next((w for w in words if w != '-Xlinker'), '')}"
        elif name in ("-mllvm", "-plugin-opt", "--plugin-opt") and value.startswith("-"):
            yield f"--mllvm={value}"
        elif _HARMLESS_WITH_VALUE.fullmatch(word):
            next((w for w in words if w != "-Xlinker"), None)
        elif not _HARMLESS.fullmatch(word):
            for pattern, reason in _IMPOSSIBLE.items():
                if re.fullmatch(pattern, word):
                    raise UsageError(message(f"{word} cannot be honoured", reason))
            yield _SYNONYMS.get(name, name) + equals + value
