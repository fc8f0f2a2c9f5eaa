"""Prepare one piece of device code. This runs in a worker, since damaged bitcode can kill LLVM."""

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


def prepare(code: DeviceCode, *, remarks: bool = False) -> Prepared:
    if code.form == "cubin":
        return foreign.cubin(code)
    if code.form == "ptx":
        return foreign.ptx(code)
    try:
        return prepare_ir(read_ir(code), remarks=remarks)
    except RecursionError:
        limit = f"the limit of {MAX_NESTING} levels"
        raise InputError(f"{code.name} has a type or constant nested deeper than {limit}") from None


def prepare_ir(module: IrModule, *, remarks: bool = False) -> Prepared:
    tables = large_tables.take_out(module)
    in_place, is_foreign = by_value.classes_in_place(module), by_value.is_from_elsewhere(module)
    with large_tables.hidden(module, tables):
        findings = passes.on_input(passes.AS_WRITTEN, module)
        said = unoptimized.simplify(module, remarks) if unoptimized.take_marks(module) else ""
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
