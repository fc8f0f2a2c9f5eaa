"""What a build type means: toolchains/policies.yaml, changed by a file of the user's."""

from pathlib import Path
from typing import Any, NamedTuple
lazy from graphlib import CycleError, TopologicalSorter

from ptxtool.support.cache import remembered
from ptxtool.support.errors import InputError, message, suggestion
from ptxtool.support.files import DATA_ROOT
lazy from ptxtool.policy.file import read_policy_file

DEFAULT_BUILD_TYPE = "Release"
BUILT_IN = DATA_ROOT / "toolchains" / "policies.yaml"


class Policy(NamedTuple):
    name: str
    optimization: str  # none, O1, O2, O3 or size
    debug_info: str  # none, lines or full
    device_tests: bool

    @property
    def speed_level(self) -> int:
        return {"none": 0, "O1": 1, "O2": 2, "O3": 3, "size": 2}[self.optimization]

    @property
    def is_for_speed(self) -> bool:
        return self.optimization not in ("none", "size")


def load_policies(user_file: Path | None = None) -> dict[str, Policy]:
    """Every build type, by its name in lower case."""
    # Importing yaml takes longer than linking a small kernel, so the built-in file is read once.
    rows = remembered("policies", BUILT_IN, lambda: list(_apply(BUILT_IN, {}).values()))
    policies = {row[0].lower(): Policy(*row) for row in rows}
    return _apply(user_file, policies) if user_file else policies


def policy_for(build_type: str | None, user_file: Path | None = None) -> Policy:
    policies = load_policies(user_file)
    name = build_type or DEFAULT_BUILD_TYPE
    if name.lower() not in policies:
        raise InputError(
            message(
                f"unknown build type '{name}'",
                suggestion(name, (policy.name for policy in policies.values())),
                "a policy file (--policy, PyPTX_POLICY_FILE) can add build types",
            )
        )
    return policies[name.lower()]


def _apply(path: Path, known: dict[str, Policy]) -> dict[str, Policy]:
    """The order of a file's build types does not matter: each is applied after its parent."""
    entries = {entry.name.lower(): entry for entry in read_policy_file(path)}
    parents = {}
    for key, (name, where, keys) in entries.items():
        parent = keys.pop("inherits", name if key in known else DEFAULT_BUILD_TYPE)
        if parent.lower() not in known and parent.lower() not in entries:
            names = [each.name for each in known.values()] + [e.name for e in entries.values()]
            hint = suggestion(parent, names)
            raise InputError(message(f"{where}: {name} inherits unknown type '{parent}'", hint))
        # A built-in type that names itself starts from its old self.
        is_root = parent.lower() == key and (key in known or not known)
        parents[key] = [] if is_root else [parent.lower()]
    try:
        order = [key for key in TopologicalSorter(parents).static_order() if key in entries]
    except CycleError as error:
        cycle = [entries[key] for key in reversed(error.args[1])]
        chain = " -> ".join(entry.name for entry in cycle)
        raise InputError(f"{cycle[0].where}: build types inherit in a circle: {chain}") from None

    policies = dict(known)
    for key in order:
        name, where, keys = entries[key]
        base = policies.get(parents[key][0] if parents[key] else key)
        fields: dict[str, Any] = {**(base._asdict() if base else {}), **keys}
        fields["name"] = known[key].name if key in known else name
        policy = policies[key] = Policy(**fields)
        if policy.debug_info == "full" and policy.optimization != "none":
            raise InputError(
                message(
                    f"{where}: {name} asks for full debug information in optimised code",
                    "ptxas cannot do both: set 'debug_info: lines' or 'optimization: none'",
                )
            )
    return {key: policies[key] for key in (*known, *entries)}
