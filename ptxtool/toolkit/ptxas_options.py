"""The options that -Xptxas may give to ptxas. Objects carry them, so none may name a file."""

import re
from collections.abc import Iterable, Mapping

from ptxtool.support.errors import UsageError, message

_NO_VALUE, _NUMBER, _SWITCH, _CACHING = "", r"\d{1,4}", "true|false", "[a-z]{2}"
_PASSED_ON = {
    ("--verbose", "-v"): _NO_VALUE,
    ("--warn-on-spills", "-warn-spills"): _NO_VALUE,
    ("--warn-on-local-memory-usage", "-warn-lmem-usage"): _NO_VALUE,
    ("--warn-on-double-precision-use", "-warn-double-usage"): _NO_VALUE,
    ("--warning-as-error", "-Werror"): _NO_VALUE,
    ("--disable-warnings", "-w"): _NO_VALUE,
    ("--suppress-stack-size-warning", "-suppress-stack-size-warning"): _NO_VALUE,
    ("--disable-optimizer-constants", "-disable-optimizer-consts"): _NO_VALUE,
    ("--allow-expensive-optimizations", "-allow-expensive-optimizations"): _SWITCH,
    ("--fmad", "-fmad"): _SWITCH,
    ("--def-load-cache", "-dlcm"): _CACHING,
    ("--def-store-cache", "-dscm"): _CACHING,
    ("--force-load-cache", "-flcm"): _CACHING,
    ("--force-store-cache", "-fscm"): _CACHING,
    ("--register-usage-level", "-regUsageLevel"): _NUMBER,
    ("--maxrregcount", "-maxrregcount"): _NUMBER,
    ("--opt-level", "-O"): r"\d",
}
_THE_POLICYS = {("--generate-line-info", "-lineinfo"): _NO_VALUE}
_BY_SPELLING = {
    spelling: (spellings, form)
    for spellings, form in (_PASSED_ON | _THE_POLICYS).items()
    for spelling in spellings
}


def parse(words: Iterable[str]) -> dict[str, str]:
    """Each option's value by its long name. The last of a name wins."""
    options, rest = {}, iter(words)
    for word in rest:
        spelling, equals, value = re.sub(r"^-O(?=\d)", "-O=", word).partition("=")
        if spelling not in _BY_SPELLING:
            known = " ".join(short for _, short in _PASSED_ON)
            headline = f"ptxas's option {word} cannot be honoured"
            raise UsageError(
                message(headline, "the build type and --arch decide the rest; these pass:", known)
            )
        spellings, form = _BY_SPELLING[spelling]
        value = next(rest, "") if form and not equals else value
        if not re.fullmatch(form, value):
            raise UsageError(f"ptxas's option {spelling} cannot have the value '{value}'")
        if spellings in _PASSED_ON:
            options[spellings[0]] = value
    return {name: value for name, value in options.items() if (name, value) != ("--opt-level", "3")}


def as_words(options: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" if value else name for name, value in sorted(options.items())]


def for_the_jit(words: Iterable[str]) -> list[str]:
    """Those that change the code. The driver has nobody to warn."""
    return [word for word in words if "=" in word]
