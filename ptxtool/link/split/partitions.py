"""Divide a program into partitions that compile on their own, to the same code as one.

Whatever has state or an address has one *home*, beside its only user if it has just one. A function
small enough to be inlined is *copied* to each partition that calls it, or *lent* for inlining if it
needs a home as well. Homes form clusters, and clusters form partitions.
"""

from collections.abc import Sequence

from ptxtool.ir.types import SHARED
from ptxtool.link.job import PARTITION_SIZE
from ptxtool.link.resolve.program import Definition, Program, addressed_by
from ptxtool.link.split.clusters import OWN, Cluster, Shelves, grouped, join
from ptxtool.policy import Policy
from ptxtool.prepare.summary import FUNCTION, LOCAL, VARIABLE
from ptxtool.support.graphs import components, reach

VISIBLE, INTERNAL, LENT = "visible", "internal", "lent"
Partition = dict[Definition, str]

# In IR instructions. LLVM inlines functions of up to about 550, or 50 in a program.
_INLINE_LIMIT, _IN_A_PROGRAM = 700, 100
# A call into another partition costs a kernel registers, so it gets a copy of much more than that.
_COPY_LIMIT = 10_000
_FOLDED_CONSTANT_BYTES = 4096
_LARGER_WITH_TYPES = 8  # each partition describes again all the types that it uses


def _successors(definition: Definition) -> list[Definition]:
    return [target for target in definition.targets() if target.is_ir]


def whole(program: Program) -> list[Partition]:
    definitions = [each for each in program.live if each.is_ir]
    return [{each: VISIBLE if each in program.host_names else INTERNAL for each in definitions}]


def split(program: Program, size: int, policy: Policy) -> list[Partition]:
    """The costliest partition comes first."""
    if program.constructors or any(unit.summary.indivisible for unit in program.units):
        return whole(program)
    if policy.debug_info == "full":
        size *= _LARGER_WITH_TYPES
    plan = _Plan(program, size, policy)
    groups = list(grouped(plan.clusters(), size, plan.limit()))
    if len(groups) < 2:
        return whole(program)
    return plan.partitions(sorted(groups, key=lambda group: -sum(c.cost for c in group)))


def runs_only_its_own_code(partition: Partition) -> bool:
    """And no other partition can run its functions."""
    if any(target.symbol.is_code for target in addressed_by(partition)):
        return False
    used = (target for each in partition for target in each.targets())
    return not any(
        each.symbol.calls_indirectly
        or (each.symbol.kind == FUNCTION and each.unit and partition.get(each) != INTERNAL)
        for each in (*partition, *used)
    )


def _only_user(definition: Definition, own: Cluster, users: set[Cluster]) -> Cluster | None:
    """A library's code goes where it would in any other program."""
    if own.tier != OWN:
        users = {u for u in users if definition.symbol.linkage == LOCAL and u.shelf == own.shelf}
    return next(iter(users)) if len(users) == 1 and min(u.tier for u in users) == own.tier else None


class _Plan:
    def __init__(self, program: Program, size: int, policy: Policy) -> None:
        self._program, self._size, self._optimized = program, size, policy.speed_level > 0
        is_for_kernels = policy.is_for_speed and not program.is_executable
        self._copy_limit = _COPY_LIMIT * size // PARTITION_SIZE * is_for_kernels
        self._definitions = [each for each in program.live if each.is_ir]
        self._addressed = addressed_by(program.live)
        self._inline_limit = min(_IN_A_PROGRAM if program.is_plain_program else _INLINE_LIMIT, size)
        self._shelves = Shelves(program)
        self._costs: dict[Definition, int] = {}
        self._portable: set[Definition] = set()  # worth having wherever it is used
        self._home: dict[Definition, Cluster] = {}
        self._users: dict[Definition, set[Cluster]] = {each: set() for each in self._definitions}
        groups = list(components(self._definitions, _successors))
        for group in groups:
            self._weigh(group)
        for group in reversed(groups):
            self._place(group)

    def _weigh(self, group: list[Definition]) -> None:
        for each in group:
            symbol = each.symbol
            calls = ((each.uses[name].target, count) for name, count in symbol.calls.items())
            inlined = sum(self._costs[t] * n for t, n in calls if t and t in self._portable)
            cost = self._costs[each] = symbol.weight + inlined + symbol.size // 256 + 1
            if len(group) > 1 or each in each.targets() or symbol.space == SHARED:
                continue
            if symbol.kind == FUNCTION:
                small = self._optimized and not symbol.inlining and cost <= self._inline_limit
                portable = small or symbol.inlining == "always" or cost <= self._copy_limit
            else:
                portable = symbol.constant and symbol.size <= _FOLDED_CONSTANT_BYTES
                portable &= not (symbol.is_vtable and self._shelves.is_shared(each))
            if portable and (self._optimized or not self._needs_home(each)):
                self._portable.add(each)

    def _needs_home(self, definition: Definition) -> bool:
        if definition in self._program.host_names or not self._program.live[definition]:
            return True
        if definition.symbol.kind == VARIABLE:
            # Even a string literal: it may share its address with another, but cannot have two.
            return not definition.symbol.is_question
        return definition in self._addressed

    def _place(self, group: list[Definition]) -> None:
        """All its users have been placed."""
        users = set().union(*(self._users[each] for each in group))
        holders = users if group[0] in self._portable else set()
        if group[0] not in self._portable or self._needs_home(group[0]):
            cost = sum(self._costs[each] for each in group)
            first = min(group, key=lambda each: each.symbol.name)
            own = Cluster(self._shelves.of(first, is_copied=first in self._portable), first)
            home = _only_user(first, own, users)
            if not home or (self._may_leave(group) and home.cost + cost > self._size):
                home = own
            home.cost += cost
            self._home |= dict.fromkeys(group, home)
            holders = holders | {home}
        for each in group:
            is_table = self._shelves.is_shared(each) and each.symbol.is_vtable
            for target in _successors(each):
                if not (is_table and self._shelves.is_shared(target)):  # it could inline nothing
                    self._users[target] |= holders

    def _may_leave(self, group: Sequence[Definition]) -> bool:
        """Whether code can be apart from its only user. A kernel is best with all of it inlined,
        but a program's speed matters less than its link's."""
        symbol = group[0].symbol
        relaxed = self._program.is_executable or not self._optimized
        return symbol.is_code and (relaxed or symbol.inlining == "never")

    def clusters(self) -> list[Cluster]:
        for each in self._definitions:
            if each.symbol.limits_registers:
                join({self._home[d] for d in self._callees(each) if d in self._home})
        return [each for each in dict.fromkeys(self._home.values()) if not each.joined]

    def _callees(self, kernel: Definition) -> list[Definition]:
        """ptxas can hold functions to a kernel's register limit only if it sees them with it."""
        reached = reach([kernel], _successors)
        if any(each.symbol.calls_indirectly for each in reached):
            reached = reach([kernel, *(d for d in self._addressed if d.is_ir)], _successors)
        return [each for each in reached if each.symbol.is_code]

    def limit(self) -> int:
        """Large programs get larger partitions, in steps so that few edits cross one."""
        total = sum(self._costs[each] for each in self._home)
        return self._size << ((total // (32 * PARTITION_SIZE)).bit_length() + 1) // 2

    def partitions(self, groups: list[list[Cluster]]) -> list[Partition]:
        number = {cluster: index for index, group in enumerate(groups) for cluster in group}
        partitions: list[Partition] = [{} for _ in groups]
        for each in self._definitions:
            using = {number[cluster.leader()] for cluster in self._users[each]}
            if each not in self._home:
                roles = dict.fromkeys(using, INTERNAL)
            else:
                home = number[self._home[each].leader()]
                is_shared = self._home[each].tier != OWN  # whoever uses it in this program
                visible = using - {home} or is_shared or each in self._program.host_names
                roles = dict.fromkeys(using if each in self._portable else (), LENT)
                roles[home] = VISIBLE if visible else INTERNAL
            for index, role in roles.items():
                partitions[index][each] = role
        for partition in partitions:
            self._copy_what_is_only_called(partition)
        is_closed = self._optimized and not self._program.has_other_callers
        if is_closed and all(map(runs_only_its_own_code, partitions)):
            return list(filter(None, map(self._with_its_own_shared_memory, partitions)))
        return partitions

    def _with_its_own_shared_memory(self, partition: Partition) -> Partition:
        """That lasts for one launch, so kernels with no code in common need not agree on it."""

        def is_copied(each: Definition) -> bool:
            return each.symbol.space == SHARED and each not in self._program.host_names

        rest = {each: role for each, role in partition.items() if not is_copied(each)}
        used = (target for each in rest for target in _successors(each))
        return rest | dict.fromkeys(filter(is_copied, used), INTERNAL)

    def _copy_what_is_only_called(self, partition: Partition) -> None:
        """As in a program in which nothing takes the address of that library function."""
        addressed = addressed_by(partition)
        for each, role in partition.items():
            is_only_called = role == LENT and each.symbol.is_code and each not in addressed
            if is_only_called and self._shelves.is_shared(each):
                partition[each] = INTERNAL
