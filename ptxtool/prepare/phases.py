"""Prepare one piece of device code. This runs in a worker, since damaged bitcode can kill LLVM."""

from collections.abc import Collection

from ptxtool.inputs.code import DeviceCode
from ptxtool.ir.module import IrModule
from ptxtool.legalize import passes
from ptxtool.legalize.calls import by_value
from ptxtool.legalize.symbols import large_tables
from ptxtool.prepare import describe, foreign, unoptimized
from ptxtool.prepare.reading import MAX_NESTING, read_ir
from ptxtool.prepare.summary import Prepared
from ptxtool.support.cache import digest
from ptxtool.support.errors import InputError
from ptxtool.tune.assembly import free_of_convergence
from ptxtool.tune.tables import constant_by_request, fix_values, to_global_memory


def prepare(code: DeviceCode, *, remarks: bool = False) -> Prepared:
    if code.form == "cubin":
        return foreign.cubin(code)
    if code.form == "ptx":
        return foreign.ptx(code)
    try:
        return prepare_ir(read_ir(code), code.unknown_to_the_host, remarks=remarks)
    except RecursionError:
        limit = f"the limit of {MAX_NESTING} levels"
        raise InputError(f"{code.name} has a type or constant nested deeper than {limit}") from None


def prepare_ir(
    module: IrModule, unknown_to_the_host: Collection[str] = (), *, remarks: bool = False
) -> Prepared:
    tables, in_constant_memory = large_tables.take_out(module), constant_by_request(module)
    in_place, is_foreign = by_value.classes_in_place(module), by_value.is_from_elsewhere(module)
    with large_tables.hidden(module, tables):
        findings = passes.on_input(passes.AS_WRITTEN, module)
        if is_simplified := unoptimized.take_marks(module):
            to_global_memory(module, in_constant_memory)
            free_of_convergence(module)
        said = unoptimized.simplify(module, remarks) if is_simplified else ""
    fix_values(module, unknown_to_the_host if is_simplified else ())
    before = describe.take_placement(module, keeping=tables)
    findings += passes.on_input(passes.SIMPLIFIED, module)
    summary = describe.summary_of(module, before, findings, is_foreign=is_foreign)
    summary = summary._replace(remarks=said, classes_in_place=in_place)
    return _with_tables(Prepared(summary, str(module).encode()), tables)


def _with_tables(prepared: Prepared, tables: dict[str, bytes]) -> Prepared:
    symbols, stored = [], bytearray()
    for symbol in prepared.summary.symbols:
        if data := tables.get(symbol.name):
            symbol = symbol._replace(table_at=len(stored), digest=symbol.digest + digest(data))
            stored += data
        symbols.append(symbol)
    return Prepared(prepared.summary._replace(symbols=symbols), prepared.text, bytes(stored))
