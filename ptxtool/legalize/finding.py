from typing import NamedTuple


class Finding(NamedTuple):
    """A reason to refuse one function or variable, should a kernel reach it."""

    symbol: str
    position: int  # in the symbol's text
    headline: str  # `{}` stands for the symbol's name
    note: str
    fixed_by_arch: int = 0  # the first architecture that can do it, if there is one
    mentions: str = ""  # another symbol, for a second `{}`
    only_if_shared: bool = False  # with the host
    needs_threads: bool = False  # no fault where the start-up code gives each thread its storage
