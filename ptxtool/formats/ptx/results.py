"""nvcc and LLVM give the same structure different alignments as a result.

It is in the same registers either way, but within one module ptxas wants them to agree.
"""

import re
from collections.abc import Sequence

from ptxtool.formats.ptx.statements import IDENTIFIER, Statement

_IN_HEAD = re.compile(r"(\A[^(]*\(\s*\.param\s+\.align\s+)(\d+)(?=[^()]*\)\s*[\w$])")
_AT_CALL = re.compile(
    r"(\.param\s+\.align\s+)\d+"
    rf"(?=\s+\.b8\s+(retval\d*)\[(?s:.*?)\bcall(?:\.uni)?\s*\(\2\)\s*,\s*(%?{IDENTIFIER}))"
)


def with_agreed_alignments(statements: Sequence[Statement]) -> Sequence[Statement]:
    seen: dict[str, set[int]] = {}
    for statement in statements:
        if statement.kind == "func" and (result := _IN_HEAD.match(statement.head)):
            seen.setdefault(statement.name, set()).add(int(result[2]))
    raised = {name: max(aligns) for name, aligns in seen.items() if len(aligns) > 1}

    def at_call(found: re.Match[str]) -> str:
        return f"{found[1]}{raised[found[3]]}" if found[3] in raised else found[0]

    def agreed(function: Statement) -> Statement:
        head, body = function.head, function.text[len(function.head) :]
        if function.name in raised:
            head = _IN_HEAD.sub(rf"\g<1>{raised[function.name]}", head)
        return function._replace(head=head, text=head + _AT_CALL.sub(at_call, body))

    return (
        [agreed(each) if each.is_function else each for each in statements]
        if raised
        else statements
    )
