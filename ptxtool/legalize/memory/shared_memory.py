"""Shared memory exists only while a block runs: nothing can initialise it or hold its address."""

from collections.abc import Iterator

from ptxtool.ir.constants import as_instruction
from ptxtool.ir.function import Function, Writer
from ptxtool.ir.globals import Variable
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import SHARED
from ptxtool.legalize.finding import Finding


def _shared_address_in(module: IrModule, variable: Variable) -> str:
    names = dict.fromkeys(variable.mentions)
    return next((name for name in names if module.space_of(name) == SHARED), "")


def findings(module: IrModule) -> Iterator[Finding]:
    for item, variable in module.variables():
        if variable.space == SHARED and variable.value not in ("undef", "poison"):
            yield Finding(
                item.name,
                0,
                "shared variable {} has an initial value, which nothing would give it",
                "even zero counts: declare it __shared__ or __attribute__((loader_uninitialized)),"
                " and set it in the kernel",
            )
        elif address := _shared_address_in(module, variable):
            yield Finding(
                item.name,
                0,
                "{} is initialised with the address of shared variable {}",
                "that address exists only while a block runs: assign it in the kernel",
                mentions=address,
            )


def repair(module: IrModule) -> None:
    """The optimiser turns a switch into a table. A table of shared addresses that is only read
    is built on the stack of each function that reads it."""
    for table, variable in module.variables():
        is_private = table.is_local and variable.keyword == "constant" and not variable.space
        if is_private and _shared_address_in(module, variable):
            name = f"@{table.name}"
            readers = [each for each in module.functions() if each.users(name)]
            in_data = any(table.name in each.variable.mentions for each in module.data())
            if not in_data and all(_only_reads(each, name) for each in readers):
                for function in readers:
                    _give_own_copy(function, name, variable)
                table.variable = variable._replace(value="undef")


def _only_reads(function: Function, pointer: str) -> bool:
    for user in function.users(pointer):
        if isinstance(user, Call):
            if not user.function.startswith("llvm.memcpy") or user.arguments[1].value != pointer:
                return False
        elif user.opcode == "getelementptr" and user.operands[1].value == pointer:
            if not _only_reads(function, user.name):
                return False
        elif user.opcode != "load":
            return False
    return True


def _give_own_copy(function: Function, table: str, variable: Variable) -> None:
    def without_constant_address(load: Instruction, out: Writer) -> Instruction | None:
        """A constant expression cannot hold a local."""
        loaded, pointer = load.operands
        if table[1:] not in pointer.mentions or pointer.value == table:
            return None
        address = out.value(as_instruction(pointer.value))
        return load._replace(operands=(loaded, pointer._replace(value=address)))

    function.rewrite(without_constant_address, "load")
    out = function.writer("table")
    copy = out.value(f"alloca {variable.type}, align {max(variable.alignment, 16)}")
    function.replace(table, copy)
    out.add(f"store {variable.type} {variable.value}, ptr {copy}")
    function.prepend(out)
