"""Read a policy file, and say on which line it is wrong."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ptxtool.errors import InputError, message, suggestion
from ptxtool.files import read_input

MAX_BYTES = 1 << 20
MAX_DEPTH = 16
MAX_ALIASES = 1000

_CHOICES: dict[str, dict[str, Any]] = {
    "optimization": {word: word for word in ("none", "O1", "O2", "O3", "size")},
    "debug_info": {word: word for word in ("none", "lines", "full")},
    "device_tests": {"true": True, "false": False},
}
_SYNONYMS = {
    "optimization": {"o0": "none", "0": "none", "1": "o1", "2": "o2", "3": "o3", "os": "size"},
    "device_tests": {"on": "true", "yes": "true", "off": "false", "no": "false"},
}


def read_policy_file(path: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each build type's name, its place in the file, and the keys that it sets."""
    data = read_input(path, MAX_BYTES)
    try:
        _check_limits(data, path)
        root = yaml.compose(data, yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it is not text in UTF-8 or UTF-16"
        where = f"{path}:{mark.line + 1}" if mark else path
        raise InputError(f"{where}: not valid YAML: {problem}") from None
    for name, where, body in _entries(root, path, "build types, such as 'Debug:'"):
        entries = _entries(body, path, "keys, such as 'device_tests: true'")
        yield name, where, dict(_setting(*entry) for entry in entries)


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
        raise InputError(f"{path}:{node.start_mark.line + 1}: expected {what}")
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
    key, keys = _plain(written), [*_CHOICES, "inherits"]
    if key not in keys:
        raise InputError(message(f"{where}: unknown key '{written}'", suggestion(key, keys)))
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{where}: '{written}' takes one word")
    if key == "inherits":
        return key, node.value
    word = node.value.lower().lstrip("-")
    word = _SYNONYMS.get(key, {}).get(word, word)
    for choice, value in _CHOICES[key].items():
        if word == choice.lower():
            return key, value
    hint = f"choose from: {', '.join(_CHOICES[key])}"
    raise InputError(message(f"{where}: '{node.value}' is not a value of '{written}'", hint))
