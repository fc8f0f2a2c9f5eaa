"""Describe the symbols of a module of IR."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import PurePath
from typing import NamedTuple

from ptxtool.ir.constants import NotAnAddressError, aliasee, elements
from ptxtool.ir.digests import Digests
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Data, Global, is_intrinsic
from ptxtool.ir.module import IrModule
from ptxtool.ir.signature import Signature
from ptxtool.ir.syntax import unquote
from ptxtool.ir.types import SHARED
from ptxtool.legalize.calls import by_value
from ptxtool.legalize.debug import debug_info
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.requests import requests_of
from ptxtool.legalize.symbols import directives, openmp, reflection
from ptxtool.legalize.unsupported import is_in_start_up_section
from ptxtool.prepare import slots, summary
from ptxtool.prepare.summary import Hook, Need, Summary, Symbol
from ptxtool.support.cache import digest
from ptxtool.target.arch import Arch

_LINKAGES = {
    **dict.fromkeys(("private", "internal"), summary.LOCAL),
    **dict.fromkeys(("weak", "weak_odr", "linkonce", "linkonce_odr"), summary.WEAK),
    "common": summary.COMMON,
}
_LITERAL = re.compile(r"(\.str|constinit)[.\d]*")
_PLACEMENT = ("comdat", "section", "partition", "gc")
_FACTS_FOR_CALLERS = (
    *("convergent", "nounwind", "noreturn", "willreturn", "nofree", "nosync", "cold", "memory"),
)


class Placement(NamedTuple):
    """What a module says about being linked, and its repaired text no longer does."""

    comdats: dict[str, str]
    flushes_denormals: bool


def is_built_in(name: str) -> bool:
    return is_intrinsic(name) or name in reflection.QUERIES


def give_steady_names(module: IrModule, keeping: Collection[str]) -> None:
    if names := {old: new for old, new in _steady_names(module).items() if old not in keeping}:
        module.rename(names.get)


def take_placement(module: IrModule) -> Placement:
    """The link chooses among copies itself."""
    comdats = {}
    for item in module.globals.values():
        words = item.options
        if words.has("comdat"):
            comdats[item.name] = unquote(words.value("comdat").removeprefix("$") or item.name)
        if words.has(*_PLACEMENT):
            is_refused = isinstance(item, Data) and is_in_start_up_section(item.variable)
            item.options = words.without(*("comdat",) if is_refused else _PLACEMENT)
    module.comdats = []
    return Placement(comdats, reflection.flushes_denormals(module))


def _steady_names(module: IrModule) -> dict[str, str]:
    """Bare numbers would clash in a slice. And clang numbers its literals, so that a new one would
    change every function after it; those are named for their contents."""
    names = {name: f"unnamed.{name}" for name in module.globals if name.isdigit()}
    seen = Counter[str]()
    for item in module.data():
        if (literal := _LITERAL.fullmatch(item.name)) and item.linkage == "private":
            stem = f"{literal[1]}.{digest(item.variable.value.encode())[:8]}"
            names[item.name] = f"{stem}.{seen[stem]}" if seen[stem] else stem
            seen[stem] += 1
    return {old: new for old, new in names.items() if new not in module.globals or old.isdigit()}


def summary_of(
    module: IrModule, placement: Placement, found: Iterable[Finding], *, is_foreign: bool
) -> Summary:
    reader, findings = _Reader(module, placement.comdats, is_foreign), list(found)
    symbols, needs = [], {}
    for item in module.globals.values():
        if is_built_in(item.name):
            continue
        if item.is_definition and item.linkage != "available_externally":
            try:
                symbols.append(reader.symbol(item))
            except NotAnAddressError:
                note = "an alias has to be another symbol, or an offset from one"
                findings.append(Finding(item.name, 0, "alias {} has no fixed address", note))
                symbols.append(Symbol(unquote(item.name), summary.VARIABLE))
        else:
            needs[unquote(item.name)] = reader.need(item)
    addressed = {name for symbol in symbols for name in symbol.addresses} - reader.anonymous
    symbols = [s._replace(is_replica=False) if s.name in addressed else s for s in symbols]
    architectures = {arch for symbol in symbols if (arch := Arch.named(symbol.arch))}
    return Summary(
        symbols,
        needs,
        source=PurePath(module.source).name,
        # A single function may ask for more than its file, to be called behind a check.
        arch=str(min(architectures)) if architectures else "",
        constructors=_hooks(module, "llvm.global_ctors"),
        destructors=_hooks(module, "llvm.global_dtors"),
        findings=[
            f._replace(symbol=unquote(f.symbol), mentions=unquote(f.mentions)) for f in findings
        ],
        flushes_denormals=placement.flushes_denormals,
        indivisible=bool(module.assembly or openmp.KERNEL_START in module.globals)
        or _assembly_names_any(module, reader.used),
        ptxas_options=sorted({word for _, asked in requests_of(module) for word in asked.ptxas}),
        debug_info=debug_info.level_of(module),
    )


def _hooks(module: IrModule, name: str) -> list[Hook]:
    table, hooks = module.variable(name), []
    for entry in elements(table.value) if table else ():
        if names := [*map(unquote, entry.mentions)]:
            hooks.append(Hook(elements(entry.value)[0].number or 0, names[0], "".join(names[1:])))
    return hooks


def _assembly_names_any(module: IrModule, names: set[str]) -> bool:
    calls = (call for function in module.functions() if names for call in function.calls(["asm"]))
    texts = " ".join(unquote(call.assembly[0]) for call in calls if call.assembly)
    return not names.isdisjoint(re.findall(r"[\w$]+", texts))


class _Reader:
    def __init__(self, module: IrModule, comdats: dict[str, str], is_foreign: bool) -> None:
        self._is_foreign = is_foreign
        self._module, self._comdats, self._digests = module, comdats, Digests(module)
        self._managed = directives.managed_variables(module)
        self._questions = reflection.questions(module)
        self._shapes: dict[str, str] = {}
        # Virtual functions and constructors, whose addresses C++ cannot compare.
        functions = (f for f in module.functions() if f.options.has("unnamed_addr"))
        self.anonymous = {unquote(each.name) for each in functions}
        lists = map(module.variable, ("llvm.used", "llvm.compiler.used"))
        self.used = {unquote(name) for each in lists if each for name in each.mentions}

    def need(self, item: Global) -> Need:
        alignment, variable = 0, self._module.variable(item.name)
        if variable and variable.space == SHARED:
            size, natural = self._module.layout.extent(variable.type)
            alignment = 0 if size else variable.alignment or natural
        return Need(
            item.linkage == "extern_weak", alignment, bool(variable and variable.type.is_array)
        )

    def symbol(self, item: Global) -> Symbol:
        name = unquote(item.name)
        common = Symbol(
            name,
            kind="",
            linkage=_LINKAGES.get(item.linkage, summary.STRONG),
            comdat=self._comdats.get(item.name, ""),
            hidden=item.is_hidden,
            protected=item.is_protected,
            used=name in self.used,
            discardable=item.linkage.startswith("linkonce"),
        )
        if isinstance(item, Function):
            return self._function(item, common)
        assert isinstance(item, Data)
        return self._data(item, common)

    def _hashed(self, symbol: Symbol, item: Global, mentioned: Iterable[str]) -> Symbol:
        others = map(self._module.globals.get, dict.fromkeys(mentioned))
        declared = [each for each in others if each and not each.is_definition]
        digest, lines = self._digests.of(item, declared)
        return symbol._replace(digest=digest, lines=lines)

    def _function(self, item: Function, symbol: Symbol) -> Symbol:
        signature, layout, every = item.signature, self._module.layout, item.mentions
        attributes = self._module.attributes_of(item)
        mentions = [(unquote(name), called) for name, called in every if not is_built_in(name)]
        mentions += [(name, True) for name in openmp.implied_uses(self._module, item.name)]
        declaration = signature._replace(
            name="_",
            parameters=tuple(each._replace(value="") for each in signature.parameters),
            suffix=attributes.only(_FACTS_FOR_CALLERS.__contains__),
        )
        # A family is among the features, since clang has no name for it.
        features = attributes.value("target-features").split(",")
        families = [each[1:] for each in features if each.startswith("+sm_") and each[-1] == "f"]
        arch = [*families, attributes.value("target-cpu")][0]
        shapes, indirect = item.call_shapes(layout, self._shapes), item.indirect_calls()
        passed = (*signature.parameters, *(each for call in indirect for each in call.arguments))
        copied = [each.by_value for each in passed if self._is_foreign and not item.is_kernel]
        return self._hashed(symbol, item, (name for name, _ in every))._replace(
            kind=summary.KERNEL if item.is_kernel else summary.FUNCTION,
            declaration=f"declare {layout.literal(str(declaration))}",
            calls=dict(Counter(name for name, called in mentions if called)),
            call_shapes={unquote(n): each for n, each in shapes.items() if not is_built_in(n)},
            addresses=list(dict.fromkeys(name for name, called in mentions if not called)),
            shape=signature.shape(layout),
            weight=item.size,
            arch=arch if arch.startswith("sm_") else "",
            inlining="always"
            if attributes.has("alwaysinline")
            else "never" * attributes.has("noinline"),
            limits_registers=attributes.has(*directives.REGISTER_LIMITS),
            indirect_calls={
                c.shape(layout): layout.literal(f"declare {Signature.of(c, '_')}") for c in indirect
            },
            slots=slots.called(self._module, item, indirect),
            copied_classes=sorted(
                {by_value.identity(self._module, t) for t in copied if t.is_named}
            ),
            asks_for_arch=any(name in reflection.QUERIES for name, _ in every),
            is_replica=item.linkage == "linkonce_odr" and not item.is_kernel,
        )

    def _data(self, item: Data, symbol: Symbol) -> Symbol:
        variable, layout = item.variable, self._module.layout
        symbol = self._hashed(symbol, item, variable.mentions)._replace(
            kind=summary.VARIABLE,
            addresses=list(dict.fromkeys(map(unquote, variable.mentions))),
        )
        if variable.keyword == "ifunc":
            return symbol._replace(kind=summary.FUNCTION)
        if variable.keyword == "alias":
            offset = aliasee(variable.value, layout).offset
            return symbol._replace(kind=summary.ALIAS, offset=offset)
        size, alignment = layout.extent(variable.type)
        for_the_host = variable.qualifiers.has("externally_initialized")
        constant = variable.keyword == "constant" and not for_the_host
        keyword = "constant" if constant else "global"
        return symbol._replace(
            declaration=f"@_ = external addrspace({variable.space}) {keyword} [{size or 1} x i8],"
            f" align {variable.alignment or alignment}",
            space=variable.space,
            size=size,
            slots=slots.filled(self._module, variable) if symbol.is_vtable else {},
            constant=constant,
            is_question=item.name in self._questions,
            for_the_host=for_the_host,
            managed=item.name in self._managed,
        )
