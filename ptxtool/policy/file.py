"""Read a policy file, and say on which line it is wrong."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ptxtool.formats.text import pasting_hint
from ptxtool.support.errors import InputError, message, suggestion
from ptxtool.support.files import read_input

MAX_BYTES = 1 << 20
MAX_DEPTH = 16
MAX_ALIASES = 1000

_CHOICES: dict[str, dict[str, Any]] = {
    "optimization": {word: word for word in ("none", "O1", "O2", "O3", "size")},
    "debug_info": {word: word for word in ("none", "lines", "full")},
    "device_tests": {"true": True, "false": False},
}
_KEYS = (*_CHOICES, "inherits")
_SYNONYMS = {
    "optimization": {"o0": "none", "0": "none", "1": "o1", "2": "o2", "3": "o3", "os": "size"},
    "debug_info": {"off": "none", "no": "none", "false": "none", "line": "lines"},
    "device_tests": {"on": "true", "yes": "true", "off": "false", "no": "false"},
}
_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)


class Entry(NamedTuple):
    name: str
    where: str  # file:line
    keys: dict[str, Any]


def read_policy_file(path: Path) -> Iterator[Entry]:
    data = read_input(path, MAX_BYTES)
    try:
        _check_limits(data, path)
        root = yaml.compose(data, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise InputError(_not_yaml(error, path)) from None
    for name, where, body in _entries(root, path, "build types, such as 'Debug:'"):
        if not _NAME.fullmatch(name):
            hint = pasting_hint(name) or "use letters, digits and underscores"
            raise InputError(message(f"{where}: '{name}' is not a name for a build type", hint))
        if _plain(name) in _KEYS:
            raise InputError(f"{where}: indent '{name}' under a build type, such as 'Debug:'")
        entries = _entries(body, path, "keys, such as 'device_tests: true'")
        yield Entry(name, where, dict(_setting(*entry) for entry in entries))


def _not_yaml(error: yaml.YAMLError, path: Path) -> str:
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return message(f"{path} is not plain text in UTF-8 or UTF-16", "save it as UTF-8")
    mark = error.problem_mark
    line = (mark.buffer or "")[(mark.pointer or 0) - mark.column :].partition("\n")[0].rstrip("\0")
    hint = "YAML takes spaces, not tabs" if "\t" in line else pasting_hint(line)
    problem = ", ".join(filter(None, [error.context, error.problem]))
    return message(f"{path}:{mark.line + 1}: not valid YAML: {problem}", hint)


def _check_limits(data: bytes, path: Path) -> None:
    depth = aliases = 0
    for event in yaml.parse(data, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels")
        if aliases > MAX_ALIASES:
            raise InputError(f"{path}: more than the limit of {MAX_ALIASES} YAML aliases")


def _entries(node: yaml.Node | None, path: Path, what: str) -> Iterator[tuple[str, str, yaml.Node]]:
    if node is None or node.tag.endswith(":null"):
        return
    if not isinstance(node, yaml.MappingNode):
        text = node.value if isinstance(node, yaml.ScalarNode) else ""
        hint = pasting_hint(text) or "a colon needs a space after it" * (":" in text)
        raise InputError(message(f"{path}:{node.start_mark.line + 1}: expected {what}", hint))
    seen = set()
    for key, value in node.value:
        where = f"{path}:{key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{where}: expected {what}")
        if key.value == "<<":
            raise InputError(f"{where}: write 'inherits: NAME' in place of a YAML merge")
        if _plain(key.value) in seen:
            raise InputError(f"{where}: '{key.value}' is given twice; keep one")
        seen.add(_plain(key.value))
        yield key.value, where, value


def _plain(key: str) -> str:
    return key.lower().replace("-", "_").replace(" ", "_").replace("optimisation", "optimization")


def _setting(written: str, where: str, node: yaml.Node) -> tuple[str, Any]:
    key = _plain(written)
    if key not in _KEYS:
        hint = pasting_hint(written) or suggestion(key, _KEYS)
        raise InputError(message(f"{where}: unknown key '{written}'", hint))
    if not isinstance(node, yaml.ScalarNode) or not node.value:
        raise InputError(f"{where}: '{written}' takes one word")
    if hint := pasting_hint(node.value):
        raise InputError(message(f"{where}: '{node.value}' is not a value of '{written}'", hint))
    if key == "inherits":
        return key, node.value
    word = node.value.lower().lstrip("-")
    word = _SYNONYMS.get(key, {}).get(word, word)
    for choice, value in _CHOICES[key].items():
        if word == choice.lower():
            return key, value
    hint = f"choose from: {', '.join(_CHOICES[key])}"
    raise InputError(message(f"{where}: '{node.value}' is not a value of '{written}'", hint))
