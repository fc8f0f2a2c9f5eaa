"""Code is compiled with stand-ins for its line numbers, so that moving it recompiles nothing.

They are far enough apart that ptxas gives each step in its line table three bytes, into which the
real step is written afterwards.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

lazy from ptxtool.formats.cubin.line_table import renumbered

_APART = 1 << 14
_MOST_LINES, _LAST_LINE = (
    (1 << 31) // _APART,
    1 << 20,
)  # what ptxas counts to; what three bytes hold
_IN_PTX = re.compile(r"(\.loc\s+\d+\s+|inlined_at\s+\d+\s+)(\d+)")
_IN_IR = re.compile(r"(ine: )(\d+)")
_IN_MESSAGES = re.compile(r"(:)(\d{5,})(?=:\d)")


class StandIns(NamedTuple):
    real: Sequence[int] = ()

    @staticmethod
    def of(lines: Sequence[int]) -> StandIns:
        """Lines that are too many or too high stand for themselves."""
        fit = len(lines) < _MOST_LINES and max(lines, default=0) < _LAST_LINE
        return StandIns(lines if fit else ())

    @staticmethod
    def put_in(ptx: str) -> tuple[str, StandIns]:
        places = dict.fromkeys((a.split()[-1], int(n)) for a, n in _IN_PTX.findall(ptx) if n != "0")
        stand_ins = StandIns.of([line for _, line in places])
        chosen = dict(zip(places, stand_ins.numbers, strict=False))

        def replace(at: re.Match[str]) -> str:
            return f"{at[1]}{chosen.get((at[1].split()[-1], int(at[2])), at[2])}"

        return _IN_PTX.sub(replace, ptx), stand_ins

    @property
    def numbers(self) -> range:
        return range(_APART, _APART * (len(self.real) + 1), _APART)

    def real_ptx(self, ptx: str) -> str:
        return self._real_text(_IN_PTX, ptx)

    def real_ir(self, ir: str) -> str:
        return self._real_text(_IN_IR, ir)

    def real_messages(self, log: str) -> str:
        return self._real_text(_IN_MESSAGES, log)

    def real_cubin(self, cubin: bytes) -> bytes:
        if not (cubin and self.real):
            return cubin
        return renumbered(cubin, self._real_line)

    def _real_line(self, line: int) -> int:
        index, rest = divmod(line, _APART)
        return line if rest or not 0 < index <= len(self.real) else self.real[index - 1]

    def _real_text(self, pattern: re.Pattern[str], text: str) -> str:
        if not self.real:
            return text
        return pattern.sub(lambda at: f"{at[1]}{self._real_line(int(at[2]))}", text)
