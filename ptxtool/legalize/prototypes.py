"""Calls that disagree with the function they reach, which ptxas does not check."""

import re

from ptxtool.ir.calls import CALL_LINE, Call
from ptxtool.ir.module import Global
from ptxtool.ir.syntax import spell


def can_adapt(call: str, definition: str) -> bool:
    """Whether a call of one shape does on any host what its author meant: it may pass more than
    the function reads, as start-up code does to main, and ignore the result."""
    (call_result, passed), (result, read) = _parts(call), _parts(definition)
    if "..." in passed + read and passed != read:
        return False
    return call_result in (result, "void") and passed[: len(read)] == read


def _parts(shape: str) -> tuple[str, list[str]]:
    result, *parameters = re.findall(r"[\w.]+", shape)
    return result, parameters


def adapt(function: Global, callee: str, declaration: str) -> None:
    """Make a function's calls of `callee` match its declaration."""
    header = Call.parse(declaration)
    assert header

    def adapted(line: re.Match[str]) -> str:
        call = Call.parse(line[0]) if f"@{spell(callee)}(" in line[0] else None
        if not call or call.callee != f"@{spell(callee)}":
            return line[0]
        if header.fixed is None:
            call = call._replace(arguments=call.arguments[: len(header.arguments)])
        if call.result == "void" and header.result != "void":
            call = call._replace(prefix=f"%unused.{line.start()}.{callee} = {call.prefix}")
            call = call._replace(result=header.result)
        return call.as_call()

    function.text = CALL_LINE.sub(adapted, function.text)
