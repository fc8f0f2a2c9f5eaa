"""Tell when the optimiser has nothing to add to what the compiler did.

The compiler optimised each file. A link can improve on that only with facts from other files: a
constant or a stack address passed to a function that is inlined, a call that can leave a loop, a
variable that can be folded. Where a partition has none, inlining and a clean-up give the same code
as the whole pipeline, in a fifteenth of the time.
"""

import re

from ptxtool.ir.calls import Call
from ptxtool.ir.module import SHARED, Global
from ptxtool.ir.syntax import NAME
from ptxtool.link.read.summary import FUNCTION, LOCAL
from ptxtool.link.resolve.program import Definition, Program
from ptxtool.link.split.partitions import INTERNAL, LENT, Partition

CLEAN_UP = ("always_inliner", "instruction_combine", "simplify_cfg", "global_dead_code_eliminate")

_ALWAYS_WORTH_INLINING = 400  # instructions; LLVM's own limit is higher
_CALL = re.compile(rf"call [^@\n]*@(?!llvm\.){NAME}\(.*")
_LABEL_OR_JUMP = re.compile(rf"\n({NAME}):|label %({NAME})")
_NOT_FOR_SPEED = re.compile(r"\b(optnone|optsize|minsize|noinline)\b")


def is_settled(function: Global, attributes: str) -> bool:
    """Whether it was optimised for speed, and could tell the functions it calls nothing."""
    # Only the optimiser adds this word, and it leaves no stack slot that it could do without.
    optimized = "unnamed_addr" in function.header and " = alloca " not in function.text
    if not optimized or _NOT_FOR_SPEED.search(attributes):
        return False
    calls = [Call.parse(line) for line in _CALL.findall(function.body)]
    if not calls:
        return True
    values = (each.rest.rpartition(" ")[2] for call in calls if call for each in call.arguments)
    return (
        all(value.startswith("%") for value in values)
        and " noalias " not in function.header
        and not _has_loop(function.text)
    )


def _has_loop(text: str) -> bool:
    passed = set()
    for label, destination in _LABEL_OR_JUMP.findall(text):
        if destination and destination in passed:
            return True
        passed.add(label)
    return False


def is_partition_settled(partition: Partition, program: Program) -> bool:
    return all(
        role != LENT
        and (not each.symbol.is_code or _is_settled_here(each, role, partition, program))
        for each, role in partition.items()
    )


def _is_settled_here(
    function: Definition, role: str, partition: Partition, program: Program
) -> bool:
    symbol = function.symbol
    if not symbol.settled or symbol.asks_for_arch or symbol.calls_indirectly:
        return False
    if role == INTERNAL and (symbol.weight > _ALWAYS_WORTH_INLINING or not program.live[function]):
        return False
    for name, (target, _) in function.uses.items():
        if target is None:
            return False
        if target.symbol.kind == FUNCTION:
            # Only leaves, so that inlining all of them cannot multiply the code.
            is_leaf = not target.symbol.calls and partition.get(target) == INTERNAL
            if name in symbol.addresses or not is_leaf:
                return False
        elif target.symbol.space != SHARED:
            opaque = target in program.host_names and not target.symbol.constant
            if not (opaque or (target.unit is function.unit and target.symbol.linkage == LOCAL)):
                return False
    return True
