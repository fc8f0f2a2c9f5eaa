"""Precompile the headers that a source starts with: CUDA's, then each part of its preamble on top.

So a header is parsed once in a first build, and no more in later ones. clang's object differs a
little with precompiled headers: it has no debug information for their using-declarations. So the
inputs alone decide whether they are used, and with no cache they are still made.
"""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess
from typing import NamedTuple

from ptxtool.devicelib.flags import INCLUDE_DIR
from ptxtool.driver import depfiles
from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.headers import lookups, sharing, store
from ptxtool.driver.headers.preamble import Part
from ptxtool.driver.headers.store import Headers
from ptxtool.support.cache import key_of, program_stamp
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder

# They concern only the object and the files beside it.
_OF_NO_EFFECT = re.compile(r"-M.*|-cuid=.*|-ftime-trace.*")
# With these the result is no object, or clang has to see the headers themselves.
_RULED_OUT = re.compile(
    r"-(E|M|MM|H|v|###|(Xclang=-)?include-pch|imacros|-?save-temps.*|fmodules.*)|@.*"
)
_EMPTY = str(INCLUDE_DIR / "ptxtool-preamble.h")
_ABOUT_MACROS = re.compile(r"-(g3|ggdb3|fdebug-macro|Wunused-macros|Weverything)")
_ABOUT_THEM = re.compile(r"PCH|\.pch|AST file|precompiled|backend|PLEASE submit")
_SUMMARY = re.compile(r"^\d+ warnings? generated.*\n", re.M)


class _Layer(NamedTuple):
    part: Part
    stand_in: str  # the name that clang has for the part's text
    headers: Headers


def compile_after(
    parts: Sequence[Part],
    launcher: Sequence[str],
    clang: Sequence[str],
    flags: Sequence[str],
    source: str,
    result: Path,
) -> CompletedProcess[str]:
    """Run clang on as many of the parts as can be precompiled."""
    command, files = [*launcher, *clang, *flags], ["-o", str(result), "-c", source]
    if any(map(_ABOUT_MACROS.fullmatch, flags)):
        parts = [each for each in parts if not each.text]
    if not parts or any(map(_RULED_OUT.fullmatch, flags)):
        return run([*command, *files])
    with scratch_folder() as scratch:
        layers = _layers(parts, clang, flags, source, scratch)
        while layers:
            done = run([*command, *_using(layers[-1]), *files])
            said = "".join(each.headers.messages for each in layers) + done.stdout
            done.stdout = _as_of_the_source(said, layers, source)
            is_plain = not any(each.stand_in in done.stdout for each in layers)
            if is_plain and (not done.returncode or _are_the_sources_errors(done)):
                depfiles.respell(_spellings(layers), source, grouped(flags))
                return done
            # The lines of a macro's definition are told as without them, and they may be at fault.
            is_the_sources = layers[-1].part.text and not done.returncode
            layers = [each for each in layers if is_the_sources and not each.part.text]
    return run([*command, *files])


def _are_the_sources_errors(done: CompletedProcess[str]) -> bool:
    return done.returncode == 1 and not _ABOUT_THEM.search(done.stdout)


def _using(layer: _Layer) -> list[str]:
    """In this spelling ccache takes them for any other flags, and needs no setting."""
    words = ["-include-pch", layer.headers.path]
    words += [f"-preamble-bytes={layer.part.end},1"] * bool(layer.part.end)
    return [f"-Xclang={each}" for each in words]


def _spellings(layers: Sequence[_Layer]) -> dict[str, str]:
    """Precompiled headers have made the paths absolute, and a Makefile's rules may not."""
    read = (path for each in layers for path in each.headers.lookups.read)
    names = {os.path.abspath(each): each for each in read if not os.path.isabs(each)}
    return names | {os.path.abspath(each.stand_in): "" for each in layers}


def _as_of_the_source(said: str, layers: Sequence[_Layer], source: str) -> str:
    for part, stand_in, _ in layers if said else ():
        for line, real in enumerate(part.lines, 1):
            said = said.replace(f"from {stand_in}:{line}:\n", f"from {source}:{real}:\n")
    return said


def _layers(
    parts: Sequence[Part], clang: Sequence[str], flags: Sequence[str], source: str, scratch: Path
) -> list[_Layer]:
    front_end = _front_end(clang, flags)
    layers: list[_Layer] = []
    for number, part in enumerate(parts if front_end else ()):
        folder = os.path.dirname(source) if part.looks_beside else INCLUDE_DIR
        stand_in = os.path.join(folder, f"ptxtool-preamble{number}.h") if part.text else _EMPTY
        obtain = partial(_found_or_made, part, stand_in, layers, scratch)
        if part.text:
            headers = obtain(front_end)
        else:
            few = sharing.Flags(front_end)
            headers = obtain(few.words)
            while few.restore(headers.lookups if headers else None):
                headers = obtain(few.words)
        if not (headers and headers.path):
            break
        layers = [*layers, _Layer(part, stand_in, headers)]
    return layers


def _found_or_made(
    part: Part, stand_in: str, below: Sequence[_Layer], scratch: Path, front_end: Sequence[str]
) -> Headers | None:
    make = partial(_make, front_end, part, stand_in, below, scratch)
    if not all(store.is_kept(each.headers.path) for each in below):
        return make()
    under = [(each.headers.path, each.headers.seal) for each in below]
    own = part.text, stand_in, os.path.abspath(stand_in)
    return store.found_or_made(key_of(front_end, program_stamp(front_end[0]), under, own), make)


def _front_end(clang: Sequence[str], flags: Sequence[str]) -> list[str]:
    """Its command, which has what the driver took from the environment and the machine too."""
    own = flattened([each for each in grouped(flags) if not _OF_NO_EFFECT.fullmatch(each[0])])
    own += ["-S", "-Xclang=-emit-pch", "-cuid=0", "-Wno-unused-command-line-argument"]
    own += ["-fdebug-compilation-dir=.", "-fcoverage-compilation-dir=."]
    said = run([*clang, *own, _EMPTY, "-###", "-o", "-"]).stdout
    commands = re.findall(r'^ ".*?" ("-cc1" .*)', said, re.M)
    # Its quoting is a shell's.
    return [*clang, *shlex.split(commands[0].replace("\\$", "$"))[:-1]] if commands else []


def _make(
    front_end: Sequence[str], part: Part, stand_in: str, below: Sequence[_Layer], scratch: Path
) -> Headers | None:
    """None if clang refuses them."""
    scratch = Path(tempfile.mkdtemp(dir=scratch))
    result, rule = scratch / "headers.pch", scratch / "headers.d"
    # Users' templates are left alone, since they may depend on what is declared later.
    own = _as_a_file(part.text, stand_in, scratch) if part.text else ["-fpch-instantiate-templates"]
    own += ["-fno-pch-timestamp"]  # `lookups` knows better
    own += ["-include-pch", below[-1].headers.path] if below else []
    own += ["-v", "-dependency-file", str(rule), "-MT", "headers", "-sys-header-deps"]
    done = run([*front_end, *own, "-o", result, stand_in])
    verbose, _, messages = done.stdout.partition("End of search list.\n")
    if done.returncode:
        return None
    earlier = [each.headers.lookups for each in below]
    known = {*_spellings(below), *(f for each in earlier for f in each.read)}
    known.add(os.path.normpath(stand_in))
    listed = depfiles.prerequisites(os.fsdecode(rule.read_bytes()))
    read = [each for each in listed if each not in known and os.path.normpath(each) not in known]
    looked, is_settled = lookups.of(read, (stand_in, part.text), verbose, front_end, earlier)
    path = str(result) if is_settled else ""
    return Headers(path, store.seal_of(path), _SUMMARY.sub("", messages), looked, looked.stamps())


def _as_a_file(text: bytes, name: str, scratch: Path) -> list[str]:
    """The flags with which clang finds the text under that name, and keeps it in its result."""
    (scratch / "text").write_bytes(text)
    entry = {"type": "file", "name": os.path.abspath(name), "external-contents": f"{scratch}/text"}
    overlay = {"version": 0, "use-external-names": False, "roots": [entry]}
    (scratch / "overlay").write_bytes(os.fsencode(json.dumps(overlay, ensure_ascii=False)))
    return ["-ivfsoverlay", str(scratch / "overlay"), f"-fmodules-embed-file={name}"]
