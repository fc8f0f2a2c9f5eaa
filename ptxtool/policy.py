"""What a build type means: toolchains/policies.yaml, changed by a file of the user's."""

from pathlib import Path
from typing import Any, NamedTuple

from ptxtool.cache import remembered
from ptxtool.errors import InputError, message, suggestion
from ptxtool.files import DATA_ROOT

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


def _apply(path: Path, policies: dict[str, Policy]) -> dict[str, Policy]:
    from ptxtool.policy_file import read_policy_file

    policies = dict(policies)
    for name, where, keys in read_policy_file(path):
        parent = keys.pop("inherits", name if name.lower() in policies else DEFAULT_BUILD_TYPE)
        base = policies.get(parent.lower())
        if policies and not base and path != BUILT_IN:
            hint = suggestion(parent, (policy.name for policy in policies.values()))
            raise InputError(message(f"{where}: {name} inherits unknown type '{parent}'", hint))
        fields: dict[str, Any] = {**(base._asdict() if base else {}), **keys}
        fields["name"] = policies[name.lower()].name if name.lower() in policies else name
        policy = policies[name.lower()] = Policy(**fields)
        if policy.debug_info == "full" and policy.optimization != "none":
            raise InputError(
                message(
                    f"{where}: {name} asks for full debug information in optimised code",
                    "ptxas cannot do both: set 'debug_info: lines' or 'optimization: none'",
                )
            )
    return policies
