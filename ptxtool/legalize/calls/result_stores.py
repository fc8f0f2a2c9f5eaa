"""A result that is stored a byte or two at a time.

ptxas keeps only the last of the stores to one word, if a basic block ends between them. A label is
enough for that, or an instruction that it expands, such as a division. So they all go to the end.
"""

import re
from itertools import count

from ptxtool.legalize.emitted import REGISTER, copy_of
from ptxtool.legalize.setting import Setting

_STORE = r"\tst\.param[.\w]* \t\[func_retval0.*\n"
_FROM_A_NARROW_STORE = re.compile(
    r"\tst\.param(?:\.v\d)?\.b(?:8|16) \t\[func_retval0.*\n(?:(?!\$L__BB|\tret;).*\n)*+(?=\tret;)"
)
_TOGETHER = re.compile(rf"(?:{_STORE}|\t\.loc\t.*\n)*+(?:(?!{_STORE}).*\n)*")


def repair_ptx(ptx: str, _: Setting) -> str:
    numbers = count()

    def stores_last(ending: re.Match[str]) -> str:
        stores = []

        def postponed(store: re.Match[str]) -> str:
            tag = f"_result{next(numbers)}"
            stores.append(re.sub(REGISTER, lambda register: register[0] + tag, store[0]))
            stored = dict.fromkeys(re.findall(REGISTER, store[0]))
            return f"\t{' '.join(copy_of(each, tag) for each in stored)}\n"

        if _TOGETHER.fullmatch(ending[0]):
            return ending[0]
        return re.sub(_STORE, postponed, ending[0]) + "".join(stores)

    return _FROM_A_NARROW_STORE.sub(stores_last, ptx)
