"""Prepare one piece of device code. This runs in a worker, since damaged bitcode can kill LLVM."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from ptxtool.inputs.code import DeviceCode
from ptxtool.ir.module import IrModule
from ptxtool.legalize import passes
from ptxtool.legalize.calls import by_value
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.symbols import large_tables
from ptxtool.prepare import describe, foreign, pieces, unoptimized
from ptxtool.prepare.reading import MAX_NESTING, read_ir
from ptxtool.prepare.summary import Prepared, Unfinished
from ptxtool.support.cache import digest
from ptxtool.support.errors import InputError
from ptxtool.tune.assembly import free_of_convergence
from ptxtool.tune.tables import constant_by_request, fix_values, to_global_memory


class _Repaired(NamedTuple):
    """What is known of an input before it is simplified."""

    findings: list[Finding]
    tables: dict[str, bytes]
    hidden: list[str]
    classes_in_place: list[str]
    is_foreign: bool
    unknown_to_the_host: Collection[str]


def prepare(code: DeviceCode, *, remarks: bool = False) -> Prepared | Unfinished:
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
) -> Prepared | Unfinished:
    tables, in_constant_memory = large_tables.take_out(module), constant_by_request(module)
    in_place, is_foreign = by_value.classes_in_place(module), by_value.is_from_elsewhere(module)
    hidden = large_tables.hide(module, tables)
    findings = passes.on_input(passes.AS_WRITTEN, module)
    known = _Repaired(findings, tables, hidden, in_place, is_foreign, unknown_to_the_host)
    if not unoptimized.take_marks(module):
        return _described(module, known._replace(unknown_to_the_host=()), "")
    to_global_memory(module, in_constant_memory)
    free_of_convergence(module)
    if pieces.is_worth_cutting(module):
        describe.give_steady_names(module, keeping=tables)
        cut = pieces.cut(module)
        return Unfinished(cut.texts, partial(_from_pieces, cut._replace(texts=[]), known))
    # Code without kernels may be for a program. If not, the link inlines the rest.
    modest = not any(each.is_kernel for each in module.functions())
    text, said = unoptimized.simplify(str(module), remarks=remarks, modest=modest)
    return _described(IrModule(text), known, said)


def _from_pieces(cut: pieces.Pieces, known: _Repaired, done: Sequence[tuple[str, str]]) -> Prepared:
    said = (own.real_messages(each) for own, (_, each) in zip(cut.lines, done, strict=True))
    return _described(cut.joined([text for text, _ in done]), known, "".join(said))


def _described(module: IrModule, known: _Repaired, remarks: str) -> Prepared:
    large_tables.show(module, known.hidden)
    fix_values(module, known.unknown_to_the_host)
    describe.give_steady_names(module, keeping=known.tables)
    before = describe.take_placement(module)
    findings = known.findings + passes.on_input(passes.SIMPLIFIED, module)
    summary = describe.summary_of(module, before, findings, is_foreign=known.is_foreign)
    summary = summary._replace(remarks=remarks, classes_in_place=known.classes_in_place)
    return _with_tables(Prepared(summary, str(module).encode()), known.tables)


def _with_tables(prepared: Prepared, tables: dict[str, bytes]) -> Prepared:
    symbols, stored = [], bytearray()
    for symbol in prepared.summary.symbols:
        if data := tables.get(symbol.name):
            symbol = symbol._replace(table_at=len(stored), digest=symbol.digest + digest(data))
            stored += data
        symbols.append(symbol)
    return Prepared(prepared.summary._replace(symbols=symbols), prepared.text, bytes(stored))
