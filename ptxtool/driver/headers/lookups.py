"""Every file that the preprocessor read, or could have found in its place.

clang tells what it read, but not where it looked in vain. So we take every name that it may have
looked for and every folder that it may have looked in, and note what is there.
"""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

_DIRECTIVE = re.compile(rb"^[ \t]*#(?:\\\r?\n|.)*", re.M)
_HEADER_NAME = re.compile(rb'[<"]([^<>"\s]+)[>"]')
_DEFINITION = re.compile(rb"[ \t]*#[ \t]*define[ \t]+(\w+)(?:\(([^)]*)\))?(.*)", re.S)
_SEARCHED = re.compile(r'^ (\S.*)|^ignoring (?:nonexistent|duplicate) directory "(.*)"', re.M)
# Their values are not the same in a precompiled header as in the file that uses it.
_FLEETING = re.compile(rb"__(?:DATE|TIME|TIMESTAMP|BASE_FILE|INCLUDE_LEVEL)__")
_WORD = re.compile(rb"\b[A-Z][A-Z\d_]*+\b|\b\w+_EXPORTS\b")
_ASKERS = "__has_include", "__has_include_next", "__has_embed"

Stamp = list[int]


class Lookups(NamedTuple):
    read: list[str]
    folders: list[str]
    names: list[str]
    askers: list[str]  # the macros that stand for __has_include
    words: str  # of the first headers: all that could be a user's macro, each between spaces

    def would_find_any_in(self, folder: str) -> bool:
        return any(_present([folder], self.names))

    def stamps(self) -> dict[str, Stamp]:
        """With the time of the inode's last change, which no tool can set back."""
        found = {}
        for path in (*self.read, *_present(self.folders, self.names)):
            with contextlib.suppress(OSError):
                status = os.stat(path)
                found[path] = [
                    status.st_ctime_ns,
                    status.st_mtime_ns,
                    status.st_size,
                    status.st_ino,
                ]
        return found


def of(
    read: Sequence[str],
    main: tuple[str, bytes],
    verbose: str,
    command: Sequence[str],
    earlier: Sequence[Lookups],
) -> tuple[Lookups, bool]:
    """From what `clang -v` printed. False if the files alone do not settle the result. `main`
    is the name and text of the file that included the others."""
    searched = [a or b for a, b in _SEARCHED.findall(verbose) if not (a or b).startswith('"')]
    texts = [main[1], *map(_contents, read)]
    lines = [line for text in texts for line in _DIRECTIVE.findall(text)]
    lines += [b"#define " + os.fsencode(word).replace(b"=", b" ", 1) for word in _macros(command)]
    names = {os.fsdecode(name) for name in _HEADER_NAME.findall(b"\n".join(lines))}
    # A macro can make up a name, and then only the file that it led to tells.
    searched = [".", "/", *(each.rstrip("/") for each in searched)]
    starts = [f"{each}/" for each in searched]
    names.update(path[len(start) :] for path in read for start in starts if path.startswith(start))
    folders = dict.fromkeys(
        [*searched, *(os.path.dirname(path) or "." for path in (main[0], *read))]
    )
    askers = [*dict.fromkeys([*_ASKERS, *(name for each in earlier for name in each.askers)])]
    is_settled = not any(map(_FLEETING.search, (*texts, *lines)))
    is_settled &= _spells_its_questions(lines, askers)
    words = set(_WORD.findall(b"\n".join([*texts, *lines]))) if not earlier else ()
    spaced = b" ".join([b"", *words, b""]).decode()
    return Lookups(list(read), list(folders), sorted(names), askers, spaced), is_settled


def _contents(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _macros(command: Sequence[str]) -> Iterator[str]:
    for before, word in zip(["", *command], command, strict=False):
        if before == "-D" or word.startswith("-D"):
            yield word if before == "-D" else word[2:]


def _spells_its_questions(lines: Collection[bytes], askers: list[str]) -> bool:
    """Whether each `__has_include`, and each macro around one, is given the name itself. Those
    macros are added to `askers`."""
    for asker in map(str.encode, askers):
        use = re.compile(rb"(?<!\w)%s\b\s*(?:\(\s*([^)]*?)\s*\))?" % asker)
        for line in (each for each in lines if asker in each):
            defined = _DEFINITION.match(line)
            macro, parameters, body = defined.groups(b"") if defined else (b"", b"", line)
            for operand in (each[1] for each in use.finditer(body)):
                passes_on = not operand or operand in re.findall(rb"\w+", parameters)
                if macro and passes_on:
                    askers += [macro.decode()] * (macro.decode() not in askers)
                elif operand and not _is_spelt(operand, parameters):
                    return False
    return True


def _is_spelt(operand: bytes, parameters: bytes) -> bool:
    words = set(re.findall(rb"\w+", operand))
    return bool(_HEADER_NAME.fullmatch(operand)) and words.isdisjoint(
        re.findall(rb"\w+", parameters)
    )


def _present(folders: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    """Listing the folders takes far fewer calls than trying each name in each. Some file systems
    ignore case, so this does too."""
    inside: dict[str, set[str]] = {}  # what follows each start of a name
    for name in names:
        parts = [each for each in name.lower().split("/") if each not in ("", ".")]
        for count, part in enumerate(parts):
            inside.setdefault("/".join(["", *parts[:count]]), set()).add(part)
    pending = [(folder, "") for folder in folders]
    for folder, start in pending:
        with contextlib.suppress(OSError):
            wanted = inside.get(start, ())
            for entry in (each for each in (*os.listdir(folder), "..") if each.lower() in wanted):
                path, longer = os.path.join(folder, entry), f"{start}/{entry.lower()}"
                if longer in inside:
                    pending.append((path, longer))
                if os.path.isfile(path):
                    yield path
