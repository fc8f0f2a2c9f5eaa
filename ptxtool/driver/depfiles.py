"""The lists of headers that compilers write for Make and Ninja."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ptxtool.driver.dialects.words import Flag, value_of


def take_request(flags: Sequence[Flag], output: Path) -> tuple[list[Flag], Path | None]:
    """The flags without the depfile's name, and that name. The compiler writes to a scratch file,
    and would name the depfile and its target after that."""
    if ("-MD",) not in flags and ("-MMD",) not in flags:
        return list(flags), None
    names = [name for flag in flags if (name := value_of(flag, ["-MF"]))]
    rest = [flag for flag in flags if not value_of(flag, ["-MF"])]
    if not any(value_of(flag, ["-MT", "-MQ"]) for flag in flags):
        rest.append(("-MT", escaped(str(output))))
    return rest, Path(names[-1]) if names else output.with_suffix(".d")


def escaped(path: str) -> str:
    return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")


def prerequisites(depfile: str) -> list[str]:
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in _rule(depfile)[1]]


def merged(depfiles: Sequence[str], also: Path | None = None) -> str:
    """One rule, since CMake's Makefiles read only the first, and then the empty ones of -MP."""
    rules = [*map(_rule, depfiles), ("", [escaped(str(also))] if also else [], list[str]())]
    files = " ".join(dict.fromkeys(file for _, files, _ in rules for file in files))
    empty = dict.fromkeys(line for _, _, rest in rules for line in rest if line)
    return "\n".join([f"{rules[0][0]}: {files}", *empty, ""])


def respell(names: Mapping[str, str], source: str, flags: Sequence[Flag]) -> None:
    """In the depfile of a compile with these flags. `names` has for absolute paths another name, or
    an empty one."""
    for depfile in [Path(name) for flag in flags if (name := value_of(flag, ["-MF"]))][-1:]:
        if depfile.is_file():
            text = os.fsdecode(depfile.read_bytes())
            target, _, empty_rules = _rule(text)
            respelt = (names.get(os.path.normpath(each), each) for each in prerequisites(text))
            own = source.removeprefix("./")
            files = [*dict.fromkeys(map(escaped, filter(None, [own, *respelt])))]
            headers = files[1:] * any(empty_rules)
            lines = [f"{target}: {' '.join(files)}", *(f"{each}:" for each in headers), ""]
            depfile.write_bytes(os.fsencode("\n".join(lines)))


def _rule(depfile: str) -> tuple[str, list[str], list[str]]:
    first, *rest = depfile.replace("\\\n", " ").splitlines()
    target, _, files = first.partition(": ")
    return target.rstrip(), re.findall(r"(?:\\ |[^ \t])+", files), rest
