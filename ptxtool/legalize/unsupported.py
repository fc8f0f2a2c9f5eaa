"""What a GPU cannot do, and no sound repair can give it."""

import re
from collections.abc import Iterator

from ptxtool.ir.module import LOCAL, Module
from ptxtool.legalize.finding import Finding

START_UP_SECTION = re.compile(r'section "\.(\w+_array|[cd]tors)')
_WIDE_FLOAT = "(fp128|x86_fp80|ppc_fp128)"
_ARITHMETIC = r"f(?:add|sub|mul|div|rem|cmp|pext|ptrunc|pto[su]i)|[su]itofp|.*call .*@llvm\.\S+\("
_IN_FUNCTIONS = (
    (
        "fp",
        re.compile(rf" = (?:{_ARITHMETIC}).*?[ (<]?\b{_WIDE_FLOAT}\b"),
        "{} computes with \\1",
        "a GPU has no instruction for it; use double",
    ),
    (
        "byval(",
        re.compile(r"byval\([^,\n]*\) align (256|512|\d{4,})"),
        "{} passes a struct by value that is aligned to \\1 bytes",
        "PTX aligns a parameter to at most 128 bytes; pass a pointer",
    ),
    (
        "setjmp",
        re.compile(r"@llvm\.eh\.sjlj\.(\w+)"),
        "{} uses __builtin_\\1",
        "a GPU cannot jump between functions; return an error code",
    ),
    (
        "clear_cache",
        re.compile(r"@llvm\.clear_cache"),
        "{} flushes the instruction cache",
        "device code cannot write code",
    ),
)


def findings(module: Module) -> Iterator[Finding]:
    for clue, pattern, headline, note in _IN_FUNCTIONS:
        for function in module.functions(clue):
            if match := pattern.search(function.text):
                yield Finding(function.name, match.start(), match.expand(headline), note)
    for item, variable in module.variables():
        if "thread_local" in variable.qualifiers:
            note = "a GPU has no thread-local storage; use a local, or an array indexed by thread"
            yield Finding(item.name, 0, "{} is thread_local", note)
        if variable.space == LOCAL:
            note = "only a function's own variables can be there"
            yield Finding(item.name, 0, "{} is a global variable in local memory", note)
        if any(map(START_UP_SECTION.match, variable.options)):
            note = "use __attribute__((constructor)) or __attribute__((destructor))"
            yield Finding(item.name, 0, "{} is in a start-up section, which PTX lacks", note)
    for item in module.globals.values():
        if not item.is_function and item.header.startswith("ifunc "):
            note = "no loader runs its resolver; call through a function pointer"
            yield Finding(item.name, 0, "{} is an ifunc", note)
