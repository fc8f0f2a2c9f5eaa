"""The flags that compiler drivers and Unix linkers take, as build systems pass them."""

import re
from collections.abc import Iterable, Iterator

from ptxtool.driver.dialects.response_files import with_response_files
from ptxtool.support.errors import UsageError, message

# These ask for what every link does, or they concern compiling or a host's executable format.
_HARMLESS = re.compile(
    r"--?((start|end)-group|(no-)?gc-sections|(no-)?as-needed|no-undefined|static(-\S+)?|Bstatic"
    r"|Bdynamic|(no-)?pie|rdynamic|export-dynamic|(no-)?warn-common|build-id(=\S+)?|sort-common"
    r"|(en|dis)able-new-dtags|eh-frame-hdr|(no-)?demangle|(no-)?color-diagnostics|hash-style=\S+|lto-O\d|icf=(none|safe))"
    r"|-[()]|-O[0-3sgz]?|-Ofast|-g\S*|-f(?!use-ld|sanitize=|profile|coverage)\S+|-W\S*|-w|-[DUI].+"
    r"|--?(std|stdlib|rtlib|unwindlib|cuda-feature|cuda-path-ignore-env|resource-dir|rpath(-link)?)=\S*"
    r"|-(s|M?MD|pthread|pipe|ansi|pedantic\S*|m64|nogpu\w+|nostd\w*inc\S*|emit-llvm|Qunused-arguments)"
    r"|-nostdlib\+\+|--cuda-path="  # LLVM's runtimes give an empty path if they find no toolkit
    r"|--target=nvptx64\S*|--no-cuda-version-check|-(isystem|idirafter|iquote|stdlib\+\+-isystem).+",
    re.S,
)
_HARMLESS_WITH_VALUE = re.compile(
    r"-([DUIxz]|M[FQT]|isystem|idirafter|iquote|include|Xclang|target|rpath(-link)?|stdlib\+\+-isystem)"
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
    return list(_without_harmless(with_response_files(arguments)))


def is_ours(word: str) -> bool:
    """Whether a flag in another linker's spelling changes what our link does."""
    return bool(re.fullmatch(r"--?(no-)?whole-archive|-mllvm(=.*)?|-\S+=sm_\w+", word))


def _without_harmless(words: Iterator[str]) -> Iterator[str]:
    for word in (word for word in words if word not in ("", "-Xlinker")):
        name, equals, value = word.partition("=")
        if word[0] != "-":
            yield word
        elif word == "-mllvm":
            yield f"--mllvm={next((w for w in words if w != '-Xlinker'), '')}"
        elif word == "-Xptxas":
            yield f"-Xptxas={next(words, '')}"
        elif name in ("-mllvm", "-plugin-opt", "--plugin-opt") and value.startswith("-"):
            yield f"--mllvm={value}"
        elif _HARMLESS_WITH_VALUE.fullmatch(word):
            next((w for w in words if w != "-Xlinker"), None)
        elif not _HARMLESS.fullmatch(word):
            for pattern, reason in _IMPOSSIBLE.items():
                if re.fullmatch(pattern, word):
                    raise UsageError(message(f"{word} cannot be honoured", reason))
            yield _SYNONYMS.get(name, name) + equals + value
