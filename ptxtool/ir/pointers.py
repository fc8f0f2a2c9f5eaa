"""Where the pointers in a function come from."""

import re

from ptxtool.ir.calls import Call
from ptxtool.ir.module import GENERIC, GLOBAL_SPACE, LOCAL, Global
from ptxtool.ir.syntax import GLOBAL, address_space, split, take_type


class PointerOrigins:
    """The address spaces that a function's generic pointers may point into."""

    def __init__(self, function: Global) -> None:
        self._made_by = dict(re.findall(r"^  (%\S+) = (.*)", function.text, re.M))
        header = Call.parse(function.header)
        assert header
        own = GLOBAL_SPACE if function.is_kernel else GENERIC
        self._parameters = {
            argument.rest.rpartition(" ")[2]: LOCAL if "byval(" in argument.rest else own
            for argument in header.arguments
        }

    def of(self, pointer_type: str, value: str) -> set[int]:
        """GENERIC among the result means that it could be any."""
        if space := address_space(pointer_type):
            return {space}
        spaces, values = set(), [value]
        for each in values:
            source = self._source(each)
            if isinstance(source, int):
                spaces.add(source)
            else:
                values += [earlier for earlier in source if earlier not in values]
        return spaces

    def _source(self, value: str) -> int | list[str]:
        """An address space, or the pointers that this one is made from."""
        if value in self._parameters:
            return self._parameters[value]
        if not value.startswith("%"):
            return (address_space(value) or GLOBAL_SPACE) if GLOBAL.search(value) else GENERIC
        operation, _, rest = self._made_by[value].partition(" ")
        operands = [operand for operand in split(rest) if not operand.startswith("!")]
        if operation == "alloca":
            return LOCAL
        if operation == "addrspacecast":
            return address_space(take_type(rest)[0])
        if operation in ("getelementptr", "select"):
            return [take_type(each)[1] for each in operands[1 : 3 if operation == "select" else 2]]
        if operation == "phi":
            return [split(pair[pair.index("[") + 1 : -1])[0] for pair in operands]
        return GENERIC
