"""`ptxtool link` for a device target in a host project.

CMake starts every executable's link flags with the host's (CMAKE_EXE_LINKER_FLAGS, LDFLAGS), and
no target can opt out. It ends them with those of the target's libraries, which may serve the host
as well. So the target's own flags stand between two markers. What precedes them is left, and of
what follows them we take only what is meant for us.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ptxtool.cli import link, linker_flags
from ptxtool.driver.dialects.response_files import with_response_files
from ptxtool.inputs import search
from ptxtool.support.errors import UsageError

OWN_START, OWN_END = "--end-of-host-flags", "--end-of-own-flags"
_INPUT_SUFFIXES = (".o", ".a", ".bc", ".ll", ".ptx", ".cubin")
_SHARED_LIBRARY = re.compile(r".*\.so(\.\d+)*")


def main(argv: list[str]) -> int:
    if OWN_START not in argv or OWN_END not in argv:
        markers = f"{OWN_START} and {OWN_END}"
        raise UsageError(f"cmake-link needs {markers}; the target's link flags have lost one")
    own = argv[argv.index(OWN_START) + 1 : argv.index(OWN_END)]
    rest = [word for word in with_response_files(argv[argv.index(OWN_END) + 1 :]) if word]
    folders = [Path(word[2:]) for word in (*own, *rest) if word.startswith("-L")]
    return link.main([*own, *_meant_for_us(rest, folders)])


def _meant_for_us(words: Sequence[str], folders: Sequence[Path]) -> Iterator[str]:
    takes_value = link.options()
    rest, after_hosts_flag = (word for word in words if word != "-Xlinker"), False
    for word in rest:
        name, equals, _ = word.partition("=")
        is_flag = word.startswith("-")
        if not is_flag:
            may_be_value = after_hosts_flag and not word.endswith(_INPUT_SUFFIXES)
            is_ours = not (may_be_value or _SHARED_LIBRARY.fullmatch(word))
        elif word.startswith("-l") and len(word) > 2:
            is_ours = not search.is_only_the_hosts(word[2:], folders)
        else:
            is_ours = name in takes_value or word.startswith("-L") or linker_flags.is_ours(word)
        if is_ours:
            yield word
        if is_ours and not equals and (takes_value.get(name) or word in ("-l", "-mllvm")):
            yield next(rest, "")
        after_hosts_flag = is_flag and not is_ours
