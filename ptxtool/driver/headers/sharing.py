"""Targets differ in their folders and macros, and hardly any of those reach CUDA's own headers."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ptxtool.driver.headers.lookups import Lookups

# No header puts such a name together from pieces, so to matter it has to be spelt out.
_USERS_MACRO = re.compile(r"(?!NDEBUG|CU|NV)([A-Z][A-Z\d_]*|[^\W_]\w*_EXPORTS)(=.*)?", re.S)


class Flags:
    """The front end's, without those that are not known to matter."""

    def __init__(self, front_end: Sequence[str]) -> None:
        self._all = front_end
        self._left_out = {
            at
            for at, (option, value) in enumerate(pairwise(front_end))
            if option == "-I" or (option in ("-D", "-U") and _USERS_MACRO.fullmatch(value))
        }

    @property
    def words(self) -> list[str]:
        return [w for at, w in enumerate(self._all) if self._left_out.isdisjoint((at, at - 1))]

    def restore(self, looked: Lookups | None) -> bool:
        """Those that would have changed what was read without them, or all if that failed. False if
        there are none."""

        def matters(at: int) -> bool:
            if not looked:
                return True
            option, value = self._all[at : at + 2]
            if option == "-I":
                return looked.would_find_any_in(value)
            return f" {value.partition('=')[0]} " in looked.words

        restored = set(filter(matters, self._left_out))
        self._left_out -= restored
        return bool(restored)
