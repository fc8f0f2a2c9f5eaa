"""Merge inputs into one library of IR. It has only the repairs that a merge would spoil, and is not
optimised, so it suits any GPU and any build type that its inputs do."""

from collections.abc import Sequence
from functools import partial

from ptxtool.inputs.code import DeviceCode
from ptxtool.link.files import Inputs
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Program
from ptxtool.link.resolve.symbols import SymbolTable
from ptxtool.prepare.preparer import Preparer
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import Target
from ptxtool.workers.pool import Crash, Workers
lazy from ptxtool.ir import llvm
lazy from ptxtool.legalize import passes
lazy from ptxtool.link.check.report import Report
lazy from ptxtool.prepare.reading import read_ir


def merge_library(job: Job, inputs: Inputs, prepare: Preparer, workers: Workers) -> bytes:
    if all(given.is_archive for given, _ in inputs) and not (job.exports or job.wanted):
        inputs = [(given, True) for given, _ in inputs]  # nothing else could need a member
    table = SymbolTable(prepare, job.targets[0].arch if job.targets else None)
    table.add_inputs(inputs)
    table.extract([*job.exports, *job.wanted])
    problems = [
        f"{u.code.name} is not LLVM IR, so it cannot join a library"
        for u in table.units
        if not u.is_ir
    ]
    if not job.targets:
        several = (
            o for given, _ in inputs for o in given.objects if len({c.arch for c in o.code}) > 1
        )
        way_out = "choose one with --arch, or keep them all in an archive"
        problems += [message(f"{o.name} holds several architectures", way_out) for o in several]
    if table.duplicates:
        target = Target(job.toolkit.architectures[0])
        program = Program(
            target, table.units, {}, {}, [], [], {}, table.duplicates, [], False, False, {}
        )
        report = Report(job, program)
        problems += [report.duplicate(*entry) for entry in table.duplicates.items()]
    if problems:
        raise InputError(*problems)
    codes = [unit.code for unit in table.units]
    (result,) = workers.map("merge", partial(_merge, job.format), [codes])
    if isinstance(result, Crash):
        raise InputError(message(f"cannot merge the inputs of {job.output}", result.last_words))
    return result


def _merge(output_format: str, codes: Sequence[DeviceCode]) -> bytes:
    modules = [read_ir(code) for code in codes]
    for code, module in zip(codes, modules, strict=True):
        for finding in passes.on_input(passes.FOR_A_LIBRARY, module):
            headline = finding.headline.format(f"{demangle(finding.symbol)} in {code.name}")
            raise InputError(message(headline, f"note: {finding.note}"))
    merged = llvm.merge(modules)
    return str(merged).encode() if output_format == "ll" else bytes(merged.as_bitcode())
