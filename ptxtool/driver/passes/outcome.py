"""What a run of a compiler gives, and what several runs over one source have to say together."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_HEADLINE = re.compile(r"\S.*?: (?:fatal error|error|warning): ")
_SUMMARY = re.compile(r"\d+ (?:warning|error)s? .*generated")
_ERROR = re.compile(r"^.*\berror\b.*: .*", re.M)


class Made(NamedTuple):
    data: bytes
    log: str
    rule: str  # of its dependencies, if they were asked for


class NeedsNvcc(Exception):
    """clang's route ends here, for the reason in one line. `log` is what it has to show."""

    is_final = False  # nvcc would only hide it

    def __init__(self, reason: str, log: str = "") -> None:
        self.reason, self.log = reason, log


class Failed(NeedsNvcc):
    """A compiler found errors."""

    def __init__(self, log: str, target: object = None) -> None:
        super().__init__(next(iter(errors_in(log)), "clang failed"), log)
        self.target = target


def plain(log: str) -> str:
    return _COLOUR.sub("", log)


def errors_in(log: str) -> list[str]:
    return _ERROR.findall(plain(log))


def without_repeats(logs: Iterable[str]) -> str:
    """Each pass sees the whole source, so most messages come from all of them."""
    kept, seen = [], set()
    for log in logs:
        own, includes, is_new = set(), [], True
        for line in log.splitlines(keepends=True):
            text = plain(line)
            if text.startswith("In file included from "):
                includes.append(line)
                continue
            if _HEADLINE.match(text):
                is_new = text not in seen
                own.add(text)
            if is_new and not _SUMMARY.match(text):
                kept += [*includes, line]
            includes = []
        seen |= own
    return "".join(kept)
