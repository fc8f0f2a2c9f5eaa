"""The statements of a function, and the scopes that their names live in."""

import re
from typing import NamedTuple

from ptxtool.formats.ptx.declarations import NAME, Declaration, read_declarations, read_parameters
from ptxtool.formats.ptx.literals import Unreadable, integer

_STATEMENT = re.compile(
    rf"""(?:\s++|\.loc\b[^\n]*+)*+(?:
        (?:@\s*(!?\s*{NAME})\s+)? ([a-z][\w]*+(?:\.\w++|::\w++)*+)(?![\w$]*\s*:(?!:)) \s*+([^;]*+);
      | ([{{}}])
      | ({NAME})\s*:(?:\s*\.(callprototype|calltargets|branchtargets)\b([^;]*);)?
      | (\.[^;]*+);
      | ;
      | (\S+|\Z)
    )""",
    re.VERBOSE,
)
_USED_BYTES = re.compile(r'\.pragma\s+"used_bytes_mask (\w+)"\s*')
_PROTOTYPE = re.compile(r"\s*(?:\(([^)]*)\))?\s*_\s*(?:\(([^)]*)\))?")
_OPERAND = re.compile(r"(?:\{[^}]*\}|\([^)]*\)|\[[^\]]*\]|[^,])+")


class Scope:
    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent = parent
        self.number = 0  # unique within a function
        self.declared: dict[str, Declaration] = {}
        self.labels: dict[str, int] = {}  # the index of the statement that follows
        self.branch_tables: dict[str, list[str]] = {}
        self.prototypes: dict[str, str] = {}

    def find(self, name: str) -> "tuple[Declaration, Scope] | None":
        stem = name.rstrip("0123456789")
        for cut in range(len(stem), len(name)):
            family = self.declared.get(f"{name[:cut]}<>")
            if family and int(name[cut:]) < (family.copies or 0):
                return family, self
        if name in self.declared:
            return self.declared[name], self
        return self.parent.find(name) if self.parent else None

    def target(self, label: str) -> int:
        if label in self.labels:
            return self.labels[label]
        if self.parent:
            return self.parent.target(label)
        raise Unreadable(f"the label '{label}' is not defined")

    def targets(self, table: str) -> list[int]:
        if table in self.branch_tables:
            return [self.target(label) for label in self.branch_tables[table]]
        if self.parent:
            return self.parent.targets(table)
        raise Unreadable(f"the branch table '{table}' is not defined")

    def prototype(self, label: str) -> tuple[tuple[Declaration, ...], ...] | None:
        """Its parameters and its results."""
        if parts := _PROTOTYPE.match(self.prototypes.get(label, "")):
            return read_parameters(parts[2] or ""), read_parameters(parts[1] or "")
        return self.parent.prototype(label) if self.parent else None


class Statement(NamedTuple):
    site: int  # its offset in the module's text
    scope: Scope
    guard: str | None  # %p or !%p
    opcode: str  # with its modifiers
    operands: list[str]  # without white space
    used_bytes: int = 0  # of a load that was widened: a bit for each byte that matters


def read_body(text: str, body: range, outer: Scope) -> list[Statement]:
    """A function's instructions. Its declarations and labels go into their scopes."""
    statements: list[Statement] = []
    scope, scopes, used_bytes = outer, 0, 0
    for match in _STATEMENT.finditer(text, body.start, body.stop):
        guard, opcode, operands, brace, label, table, entries, directive, junk = match.groups()
        if opcode:
            guard = guard and "".join(guard.split())
            site = match.start(2)
            statements.append(Statement(site, scope, guard, opcode, split(operands), used_bytes))
            used_bytes = 0
        elif brace == "{":
            scope = Scope(scope)
            scope.number = scopes = scopes + 1
        elif brace:
            scope = scope.parent or outer
        elif table == "branchtargets":
            scope.branch_tables[label] = split(entries)
        elif table == "callprototype":
            scope.prototypes[label] = entries
        elif label:
            scope.labels[label] = len(statements)
        elif directive and (mask := _USED_BYTES.fullmatch(directive)):
            used_bytes = integer(mask[1])
        elif directive and not directive.startswith(".pragma"):
            for each in read_declarations(directive):
                scope.declared[each.name if each.copies is None else f"{each.name}<>"] = each
        elif junk:
            raise Unreadable(f"cannot read '{junk[:40]}'")
    return statements


def split(operands: str) -> list[str]:
    operands = "".join(operands.split())
    if "{" in operands or "(" in operands:
        return _OPERAND.findall(operands)
    return operands.split(",") if operands else []
