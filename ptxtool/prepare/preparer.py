"""Prepare inputs in parallel, or find them in the cache."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ptxtool.inputs import objects
from ptxtool.inputs.code import DeviceCode
from ptxtool.prepare.summary import Prepared
from ptxtool.support.cache import Cache, digest, key_of, own_source_digest
from ptxtool.support.errors import InputError, InternalError, ToolError, message
from ptxtool.workers.pool import Crash, Workers

_BATCH_BYTES = 1 << 20


def tool_identity() -> str:
    import llvmlite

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
        from ptxtool.prepare import phases, reading  # before the workers fork

        prepare = partial(_each, partial(phases.prepare, remarks=self._remarks))
        # A task for each small file would cost more than reading it.
        total = sum(len(code.data) for code in codes)
        count = min(len(codes), max(self._workers.limit, total // _BATCH_BYTES))
        codes.sort(key=lambda code: -len(code.data))
        batches = [codes[start::count] for start in range(count)]
        while batches:
            results = self._workers.map("prepare", prepare, batches)
            finished, batches = zip(batches, results, strict=True), []
            for batch, result in finished:
                if not isinstance(result, Crash):
                    self._keep(batch, result)
                elif len(batch) > 1:
                    batches += [batch[::2], batch[1::2]]
                elif result.is_our_bug:
                    headline = f"a bug in ptxtool stopped it from reading {batch[0].name}"
                    raise InternalError(message(headline, *result.log.splitlines()))
                else:
                    self._keep(batch, [reading.damaged(batch[0], result.last_words)])

    def _keep(self, codes: list[DeviceCode], results: list[bytes | str]) -> None:
        for code, result in zip(codes, results, strict=True):
            if isinstance(result, bytes):
                self._prepared[self._key(code)] = Prepared.decode(result)
                self._cache.put(self._key(code), result)
            else:
                self._problems[self._key(code)] = result


def _each(prepare: Callable[[DeviceCode], Prepared], codes: list[DeviceCode]) -> list[bytes | str]:
    """The result, or what is wrong."""
    results: list[bytes | str] = []
    for code in codes:
        try:
            results.append(prepare(code).encode())
        except ToolError as error:
            results.append(str(error))
    return results


def assemble(source: Path) -> bytes:
    """An IR file as verified bitcode."""
    from ptxtool.prepare import reading

    codes = [code for each in objects.read(source).objects for code in each.code]
    if len(codes) != 1 or codes[0].form not in ("ll", "bitcode"):
        raise InputError(f"{source} is not one module of LLVM IR")
    with Workers(1) as workers:
        (result,) = workers.map("read", reading.as_bitcode, codes)
    if isinstance(result, Crash):
        raise InputError(reading.damaged(codes[0], result.last_words))
    return result
