"""Each input's summary, from the cache where it has been seen before."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from ptxtool.cache import Cache, digest, key_of
from ptxtool.errors import InputError, InternalError, ToolError, message
from ptxtool.inputs import objects
from ptxtool.inputs.objects import Code
from ptxtool.link.parallel.workers import Crash, Workers
from ptxtool.link.read.summary import Summary

_BATCH_BYTES = 1 << 20


@cache
def tool_identity() -> str:
    """Changes with any code that could change a cached result."""
    import llvmlite

    package = Path(__file__).parents[2]
    folders = ("ir", "legalize", "link", "ptx", "toolkit")
    sources = sorted(path for folder in folders for path in (package / folder).rglob("*.py"))
    return key_of(llvmlite.__version__, digest(b"".join(map(Path.read_bytes, sources))))


class Scanner:
    def __init__(self, cache: Cache, workers: Workers, *, remarks: bool = False) -> None:
        self._cache, self._workers, self._remarks = cache, workers, remarks
        self._summary_kind = "summary with remarks" if remarks else "summary"
        self._digests: dict[int, tuple[Code, str]] = {}
        self._summaries: dict[str, Summary] = {}
        self._texts: dict[str, bytes] = {}

    def digest(self, code: Code) -> str:
        if id(code) not in self._digests:
            self._digests[id(code)] = code, key_of(code.form, digest(code.data))
        return self._digests[id(code)][1]

    def summaries(self, codes: Sequence[Code]) -> list[Summary]:
        for code in codes:
            name = self.digest(code)
            if name not in self._summaries and (
                stored := self._cache.get(_key(self._summary_kind, name))
            ):
                self._summaries[name] = Summary.decode(stored)
        self._scan([code for code in codes if self.digest(code) not in self._summaries])
        return [self._summaries[self.digest(code)] for code in codes]

    def texts(self, codes: Sequence[Code]) -> list[bytes]:
        """The repaired IR of each, or its PTX."""
        for code in codes:
            name = self.digest(code)
            if name not in self._texts and (stored := self._cache.get(_key("text", name))):
                self._texts[name] = stored
        self._scan([code for code in codes if self.digest(code) not in self._texts])
        return [self._texts[self.digest(code)] for code in codes]

    def _scan(self, codes: Sequence[Code]) -> None:
        if not codes:
            return
        from ptxtool.link.read import readers

        codes = list({self.digest(code): code for code in codes}.values())
        # A task for each small file would cost more than reading it.
        total = sum(len(code.data) for code in codes)
        count = min(len(codes), max(self._workers.limit, total // _BATCH_BYTES))
        codes.sort(key=lambda code: -len(code.data))
        batches = [codes[start::count] for start in range(count)]
        problems: list[str] = []
        while batches:
            results = self._workers.map(
                "read", partial(_scan_batch, remarks=self._remarks), batches
            )
            finished, batches = zip(batches, results, strict=True), []
            for batch, result in finished:
                if not isinstance(result, Crash):
                    problems += self._keep(batch, result)
                elif len(batch) > 1:
                    batches += [batch[::2], batch[1::2]]
                elif result.is_our_bug:
                    headline = f"a bug in ptxtool stopped it from reading {batch[0].name}"
                    raise InternalError(message(headline, *result.log.splitlines()))
                else:
                    problems.append(readers.damaged(batch[0], result.last_words))
        if problems:
            raise InputError(*sorted(problems))

    def _keep(self, codes: list[Code], results: list[tuple[bytes, bytes] | str]) -> list[str]:
        for code, result in zip(codes, results, strict=True):
            if not isinstance(result, str):
                name = self.digest(code)
                self._summaries[name], self._texts[name] = Summary.decode(result[0]), result[1]
                self._cache.put(_key(self._summary_kind, name), result[0])
                self._cache.put(_key("text", name), result[1])
        return [result for result in results if isinstance(result, str)]


def _key(what: str, code_digest: str) -> str:
    return key_of(tool_identity(), what, code_digest)


def _scan_batch(codes: list[Code], remarks: bool) -> list[tuple[bytes, bytes] | str]:
    from ptxtool.link.read import readers

    results: list[tuple[bytes, bytes] | str] = []
    for code in codes:
        try:
            results.append(readers.scan(code, remarks=remarks))
        except ToolError as error:
            results.append(str(error))
    return results


def assemble(source: Path) -> bytes:
    """An IR file as verified bitcode."""
    from ptxtool.link.read import readers

    codes = [code for each in objects.read(source).objects for code in each.code]
    if len(codes) != 1 or codes[0].form not in ("ll", "bitcode"):
        raise InputError(f"{source} is not one module of LLVM IR")
    with Workers(1) as workers:
        (result,) = workers.map("read", readers.as_bitcode, codes)
    if isinstance(result, Crash):
        raise InputError(readers.damaged(codes[0], result.last_words))
    return result
