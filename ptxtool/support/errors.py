"""The ways a command fails. A message is a headline, then lines indented by two spaces."""

import sys
from collections.abc import Iterable


class ToolError(Exception):
    """One or more problems, each a message of its own."""

    status = 1

    def __str__(self) -> str:
        return "\n".join(self.args)


class InputError(ToolError):
    """Something is wrong with the user's files or installation."""


class LinkRefused(InputError):
    def __init__(self, *problems: str, undefined: Iterable[str] = ()) -> None:
        super().__init__(*problems)
        self.undefined = list(undefined)  # the symbols that nothing defines


class OverBudget(InputError):
    pass


class UsageError(ToolError):
    status = 2


class InternalError(ToolError):
    """Our own bug, or one in a tool underneath."""

    status = 70


class KernelError(ToolError):
    """Device code failed as it ran."""


class Aborted(KernelError):
    status = 134  # what a shell reports for abort()


class NoGpu(ToolError):
    status = 77  # "skipped", to CTest and Automake


def message(headline: str, *details: str) -> str:
    return "\n  ".join([headline, *filter(None, details)])


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A line that names the nearest choice, or all of them."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    if nearest:
        return f"did you mean '{by_lower_case[nearest[0]]}'?"
    return f"choose from: {', '.join(by_lower_case.values())}"


def note(text: str) -> None:
    print(f"ptxtool: note: {text}", file=sys.stderr)


def warn(text: str) -> None:
    print(f"ptxtool: warning: {text}", file=sys.stderr)
