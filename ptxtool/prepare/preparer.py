"""Prepare inputs in parallel, or find them in the cache."""

import json
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

lazy import llvmlite

from ptxtool.inputs import objects
from ptxtool.inputs.code import DeviceCode
from ptxtool.prepare.summary import Prepared, Unfinished
from ptxtool.support.cache import Cache, digest, key_of, own_source_digest
from ptxtool.support.errors import InputError, InternalError, ToolError, message
from ptxtool.workers.pool import Crash, Workers
lazy from ptxtool.prepare import phases, reading
lazy from ptxtool.prepare.unoptimized import simplify

_BATCH_BYTES = 1 << 20
_Outcome = bytes | Unfinished | str | Crash  # a string says what is wrong with the input


def tool_identity() -> str:
    return key_of(llvmlite.__version__, own_source_digest())


class Preparer:
    def __init__(self, cache: Cache, workers: Workers, *, remarks: bool = False) -> None:
        self._cache, self._workers, self._remarks = cache, workers, remarks
        self._keys: dict[int, tuple[DeviceCode, str]] = {}
        self._prepared: dict[str, Prepared] = {}
        self._problems: dict[str, str] = {}

    def __call__(self, codes: Sequence[DeviceCode]) -> list[Prepared]:
        self.ahead(codes)
        keys = [self._key(code) for code in codes]
        if problems := sorted({self._problems[key] for key in keys if key in self._problems}):
            raise InputError(*problems)
        return [self._prepared[key] for key in keys]

    def ahead(self, codes: Sequence[DeviceCode]) -> None:
        """Prepare what may be asked for. What is wrong with one is told only then."""
        wanted = {self._key(code): code for code in codes}
        wanted = {
            k: c for k, c in wanted.items() if k not in self._prepared and k not in self._problems
        }
        for key in wanted:
            if stored := self._cache.get(key):
                self._prepared[key] = Prepared.decode(stored)
        if missing := [code for key, code in wanted.items() if key not in self._prepared]:
            self._prepare(missing)

    def _key(self, code: DeviceCode) -> str:
        if id(code) not in self._keys:
            known = code._replace(name="", arch=None, data=digest(code.data).encode())
            key = key_of(tool_identity(), self._remarks, known)
            self._keys[id(code)] = code, key
        return self._keys[id(code)][1]

    def _prepare(self, codes: list[DeviceCode]) -> None:
        prepare = partial(_each, partial(phases.prepare, remarks=self._remarks))
        # A task for each small file would cost more than reading it.
        total = sum(len(code.data) for code in codes)
        count = min(len(codes), max(self._workers.limit, total // _BATCH_BYTES))
        codes.sort(key=lambda code: -len(code.data))
        batches, unfinished = [codes[start::count] for start in range(count)], []
        while batches:
            results = self._workers.map("prepare", prepare, batches)
            finished, batches = zip(batches, results, strict=True), []
            for batch, result in finished:
                if isinstance(result, Crash) and len(batch) > 1:
                    batches += [batch[::2], batch[1::2]]
                    continue
                outcomes: Sequence[_Outcome] = [result] if isinstance(result, Crash) else result
                for code, outcome in zip(batch, outcomes, strict=True):
                    if isinstance(outcome, Unfinished):
                        unfinished.append((code, outcome))
                    else:
                        self._keep(code, outcome)
        self._finish(unfinished)

    def _finish(self, unfinished: Sequence[tuple[DeviceCode, Unfinished]]) -> None:
        simplified = self._simplified({text: None for _, own in unfinished for text in own.pieces})
        codes, tasks = [], []
        for code, own in unfinished:
            results = [simplified[text] for text in own.pieces]
            if crashes := [each for each in results if isinstance(each, Crash)]:
                self._keep(code, crashes[0])
            else:
                codes.append(code)
                tasks.append(partial(own.finish, [r for r in results if not isinstance(r, Crash)]))
        done = self._workers.map("prepare", lambda task: task().encode(), tasks) if tasks else ()
        for code, result in zip(codes, done, strict=True):
            self._keep(code, result)

    def _simplified(self, texts: Collection[str]) -> dict[str, tuple[str, str] | Crash]:
        keys = {t: key_of(tool_identity(), self._remarks, digest(t.encode())) for t in texts}
        found: dict[str, tuple[str, str] | Crash] = {}
        for text, key in keys.items():
            if stored := self._cache.get(key):
                found[text] = tuple(json.loads(stored))
        if missing := sorted(keys.keys() - found.keys(), key=len, reverse=True):
            fresh = self._workers.map("simplify", partial(simplify, remarks=self._remarks), missing)
            for text, result in zip(missing, fresh, strict=True):
                found[text] = result
                if not isinstance(result, Crash):
                    self._cache.put(keys[text], json.dumps(result).encode())
        return found

    def _keep(self, code: DeviceCode, result: bytes | str | Crash) -> None:
        if isinstance(result, bytes):
            self._prepared[self._key(code)] = Prepared.decode(result)
            self._cache.put(self._key(code), result)
        elif isinstance(result, str):
            self._problems[self._key(code)] = result
        elif result.is_our_bug:
            headline = f"a bug in ptxtool stopped it from reading {code.name}"
            raise InternalError(message(headline, *result.log.splitlines()))
        else:
            self._problems[self._key(code)] = reading.damaged(code, result.last_words)


def _each(
    prepare: Callable[[DeviceCode], Prepared | Unfinished], codes: list[DeviceCode]
) -> list[_Outcome]:
    results: list[_Outcome] = []
    for code in codes:
        try:
            result = prepare(code)
            results.append(result.encode() if isinstance(result, Prepared) else result)
        except ToolError as error:
            results.append(str(error))
    return results


def assemble(source: Path) -> bytes:
    """An IR file as verified bitcode."""
    codes = [code for each in objects.read(source).objects for code in each.code]
    if len(codes) != 1 or codes[0].form not in ("ll", "bitcode"):
        raise InputError(f"{source} is not one module of LLVM IR")
    with Workers(1) as workers:
        (result,) = workers.map("read", reading.as_bitcode, codes)
    if isinstance(result, Crash):
        raise InputError(reading.damaged(codes[0], result.last_words))
    return result
