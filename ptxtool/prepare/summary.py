"""What one input defines and needs: all that a link knows of it until code is generated."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

FUNCTION, KERNEL, VARIABLE, ALIAS = "function", "kernel", "variable", "alias"
LOCAL, STRONG, WEAK, COMMON = "local", "strong", "weak", "common"
REMARK_OPTIONS = ("-pass-remarks=.*", "-pass-remarks-missed=inline|loop-unroll")


class Symbol(NamedTuple):
    name: str
    kind: str
    linkage: str = STRONG
    digest: str = ""  # of its own content
    declaration: str = ""  # IR that declares it as `@_` in any module
    calls: Mapping[str, int] = {}  # how often it calls each symbol
    call_shapes: Mapping[str, Sequence[str]] = {}
    addresses: Sequence[str] = ()  # the symbols that it uses in other ways
    comdat: str = ""
    hidden: bool = False
    protected: bool = False
    used: bool = False  # __attribute__((used))
    slots: Mapping[str, Sequence[int]] = {}  # see slots.py
    # Functions
    lines: Sequence[int] = ()  # of the source; its digest leaves them out
    shape: str = ""
    weight: int = 0  # instructions
    arch: str = ""
    inlining: str = ""  # always or never
    limits_registers: bool = False  # a kernel with launch bounds
    indirect_calls: Mapping[str, str] = {}  # a declaration for each shape
    copied_classes: Sequence[str] = ()  # that it takes, or passes indirectly, as bytes
    asks_for_arch: bool = False
    is_replica: bool = False  # inline, and nothing in its file could tell it from another's copy
    # Variables and aliases
    space: int = 0
    size: int = 0
    offset: int = 0  # of an alias within its target
    table_at: int | None = None  # where its value is in Prepared.tables, if not in the IR
    constant: bool = False
    is_question: bool = False  # for __nvvm_reflect
    for_the_host: bool = False  # CUDA's __device__ and __constant__
    managed: bool = False  # CUDA's __managed__
    discardable: bool = False  # emitted by every file that uses it, as templates are

    @property
    def calls_indirectly(self) -> bool:
        return bool(self.indirect_calls)

    @property
    def is_vtable(self) -> bool:
        return self.kind == VARIABLE and self.name.startswith(("_ZTV", "_ZTC"))

    @property
    def is_code(self) -> bool:
        return self.kind in (FUNCTION, KERNEL)


class Need(NamedTuple):
    weak: bool = False
    dynamic_shared_alignment: int = 0  # set for `extern __shared__ T name[]`
    is_array: bool = False


class Hook(NamedTuple):
    """A constructor or destructor."""

    priority: int
    function: str
    variable: str  # it runs only if this input's definition of the variable is the one linked


class Summary(NamedTuple):
    symbols: Sequence[Symbol]
    needs: Mapping[str, Need]
    source: str = ""
    arch: str = ""
    constructors: Sequence[Hook] = ()
    destructors: Sequence[Hook] = ()
    findings: Sequence[Sequence[str | int]] = ()
    flushes_denormals: bool = False
    remarks: str = ""  # of the optimising that clang left to us
    indivisible: bool = False  # its assembly, or OpenMP's optimiser, needs all in one module
    ptxas_options: Sequence[str] = ()  # from -Xptxas
    debug_info: str = "none"
    classes_in_place: Sequence[str] = ()  # see by_value.py


class Prepared(NamedTuple):
    summary: Summary
    text: bytes  # the repaired IR, or the PTX
    tables: bytes = b""  # see large_tables.py

    def encode(self) -> bytes:
        first = json.dumps([len(self.text), *self.summary], separators=(",", ":"))
        return b"%s\n%s%s" % (first.encode(), self.text, self.tables)

    @staticmethod
    def decode(data: bytes) -> Prepared:
        first, _, body = data.partition(b"\n")
        size, symbols, needs, source, arch, constructors, destructors, *rest = json.loads(first)
        summary = Summary(
            [Symbol(*row) for row in symbols],
            {name: Need(*row) for name, row in needs.items()},
            source,
            arch,
            [Hook(*row) for row in constructors],
            [Hook(*row) for row in destructors],
            *rest,
        )
        return Prepared(summary, body[:size], body[size:])


class Unfinished(NamedTuple):
    """An input whose pieces have yet to be simplified. `finish` takes their texts and remarks."""

    pieces: Sequence[str]
    finish: Callable[[Sequence[tuple[str, str]]], Prepared]
