"""clang's flags, which may take the next word as their value."""

from collections.abc import Collection, Sequence

_WITH_VALUE = """
    -D -U -I -isystem -iquote -idirafter -include -include-pch -imacros -o -x -MF -MT -MQ
    -target -Xclang -mllvm -Xpreprocessor -Xarch_device -Xarch_host --sysroot -isysroot
"""
WITH_VALUE = frozenset(_WITH_VALUE.split())

Flag = tuple[str, ...]  # an option with its value


def grouped(words: Sequence[str]) -> list[Flag]:
    rest = iter(words)
    return [(word, next(rest, "")) if word in WITH_VALUE else (word,) for word in rest]


def flattened(flags: Sequence[Flag]) -> list[str]:
    return [word for flag in flags for word in flag]


def value_of(flag: Flag, options: Collection[str]) -> str | None:
    """The value, joined or apart, if the flag is one of these options."""
    option = next((each for each in options if flag[0].startswith(each)), None)
    return option and "".join(flag).removeprefix(option)
