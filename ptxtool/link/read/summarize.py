"""Repair one module of IR, and describe its symbols."""

import re
from collections import Counter
from pathlib import PurePath

from ptxtool.arch import Arch
from ptxtool.ir.calls import Call
from ptxtool.ir.constants import NotAnAddressError, aliasee
from ptxtool.ir.module import SHARED, Global, Module
from ptxtool.ir.syntax import GLOBAL, NAME, replace_globals, split, take_type, unquote
from ptxtool.legalize import directives, openmp, passes, reflection
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.unsupported import START_UP_SECTION
from ptxtool.link.read import summary
from ptxtool.link.read.summary import Hook, Need, Summary, Symbol
from ptxtool.link.split.settled import is_settled

_LINKAGES = {
    **dict.fromkeys(("private", "internal"), summary.LOCAL),
    **dict.fromkeys(("weak", "weak_odr", "linkonce", "linkonce_odr"), summary.WEAK),
    "common": summary.COMMON,
}
_MENTION = re.compile(rf"@({NAME})(\(?)")
_DIRECT_CALL = re.compile(rf"call [^@\n]*@(?!llvm\.)({NAME})\(.*")
_VALUE = re.compile(r" (?:%[\w.]+|-?\d[\w.+-]*)(?=[,)])|, !.*")
_PLACEMENT = re.compile(
    rf',? (?:comdat(?:\(\$({NAME})\))?|(?:section|partition|gc) "[^"]*")(?=[, ]|$)'
)
_FACTS_FOR_CALLERS = re.compile(
    r"\b(?:convergent|nounwind|noreturn|willreturn|nofree|nosync|cold)\b|memory\(.*?\)"
)


def is_built_in(name: str) -> bool:
    return name.startswith("llvm.") or name in reflection.QUERIES


def summarize(module: Module, *, fully_optimized: bool = True) -> Summary:
    """Also leaves the module as the link will use it."""
    # A compile for ThinLTO leaves its loops to the link.
    for_thin_lto = "EnableSplitLTOUnit" in module.metadata and '"ThinLTO"' not in module.metadata
    flushes_denormals = reflection.flushes_denormals(module)
    if any(name.isdigit() for name in module.globals):  # numbers would clash in a slice
        module.edit(lambda text: replace_globals(text, lambda n: f"@unnamed.{n}" * n.isdigit()))
    comdats = {item.name: _take_comdat(item) for item in module.globals.values()}
    module.comdats = []
    findings = passes.prepare(module)
    reader = _Reader(module, comdats, fully_optimized and not for_thin_lto)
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
    architectures = {arch for symbol in symbols if (arch := Arch.named(symbol.arch))}
    return Summary(
        symbols,
        needs,
        source=PurePath(unquote(module.settings.get("source_filename", ""))).name,
        # A single function may ask for more than its file, to be called behind a check.
        arch=str(min(architectures)) if architectures else "",
        constructors=_hooks(module, "llvm.global_ctors"),
        destructors=_hooks(module, "llvm.global_dtors"),
        findings=[
            f._replace(symbol=unquote(f.symbol), mentions=unquote(f.mentions)) for f in findings
        ],
        flushes_denormals=flushes_denormals,
        indivisible=bool(module.assembly or openmp.KERNEL_START in module.globals)
        or _assembly_names_any(module, reader.used),
    )


def _take_comdat(item: Global) -> str:
    """Remove what places a symbol in an object file; the link chooses among copies itself."""
    line, newline, body = item.text.partition("\n")
    comdats = [m[1] or item.name for m in _PLACEMENT.finditer(line) if "comdat" in m[0][:8]]
    item.text = _PLACEMENT.sub(_unless_start_up_section, line) + newline + body
    return unquote(comdats[0]) if comdats else ""


def _unless_start_up_section(placement: re.Match[str]) -> str:
    return placement[0] if START_UP_SECTION.search(placement[0]) else ""


def _hooks(module: Module, table: str) -> list[Hook]:
    value = module.globals[table].variable.value if table in module.globals else ""
    hooks = []
    for entry in split(value[1:-1]) if value.startswith("[") else ():
        names = [unquote(name) for name in GLOBAL.findall(entry)]
        if names:
            priority = take_type(split(take_type(entry)[1][1:-1])[0])[1]
            hooks.append(Hook(int(priority), names[0], "".join(names[1:])))
    return hooks


def _assembly_names_any(module: Module, names: set[str]) -> bool:
    bodies = "".join(function.text for function in module.functions(" asm ") if names)
    texts = " ".join(map(unquote, re.findall(r' asm (?:\w+ )*("[^"]*")', bodies)))
    return not names.isdisjoint(re.findall(r"[\w$]+", texts))


class _Reader:
    def __init__(self, module: Module, comdats: dict[str, str], may_be_settled: bool) -> None:
        self._module, self._comdats, self._may_be_settled = module, comdats, may_be_settled
        self._managed = directives.managed_variables(module)
        self._shapes: dict[str, str] = {}
        lists = [module.globals.get(name) for name in ("llvm.used", "llvm.compiler.used")]
        self.used = {unquote(n) for each in lists if each for n in GLOBAL.findall(each.header)}

    def need(self, item: Global) -> Need:
        alignment = 0
        if not item.is_function and (variable := item.variable).space == SHARED:
            size, natural = self._module.layout.extent(variable.type)
            alignment = 0 if size else variable.alignment or natural
        is_array = not item.is_function and item.variable.type.startswith("[")
        return Need(item.linkage == "extern_weak", alignment, is_array)

    def symbol(self, item: Global) -> Symbol:
        name = unquote(item.name)
        common = Symbol(
            name,
            kind="",
            linkage=_LINKAGES.get(item.linkage, summary.STRONG),
            comdat=self._comdats.get(item.name, ""),
            hidden=item.is_hidden,
            used=name in self.used,
            discardable=item.linkage.startswith("linkonce"),
        )
        return self._function(item, common) if item.is_function else self._data(item, common)

    def _function(self, item: Global, symbol: Symbol) -> Symbol:
        header, layout = Call.parse(item.header), self._module.layout
        assert header
        attributes = f"{self._module.attributes_of(item)} {header.suffix}"
        body = re.sub(r"\n    #dbg_.*", "", item.body) if "#dbg_" in item.text else item.body
        mentions = [(unquote(n), called) for n, called in _MENTION.findall(body)]
        mentions = [mention for mention in mentions if not is_built_in(mention[0])]
        mentions += [(name, "(") for name in openmp.implied_uses(self._module, item.name)]
        unnamed = tuple(a._replace(rest=a.rest.rpartition(" ")[0]) for a in header.arguments)
        facts = " ".join(["", *_FACTS_FOR_CALLERS.findall(attributes)])
        declaration = header._replace(callee="@_", arguments=unnamed, suffix=facts).as_header()
        # A family is among the features, since clang has no name for it.
        arch = re.search(r"\+(sm_\d+f)", attributes) or re.search(r'-cpu"="(sm_\w+)"', attributes)
        words = attributes.split()
        return symbol._replace(
            kind=summary.KERNEL if item.is_kernel else summary.FUNCTION,
            declaration=f"declare {layout.literal(declaration)}",
            calls=dict(Counter(name for name, called in mentions if called)),
            call_shapes=self._call_shapes(body),
            addresses=list(dict.fromkeys(name for name, called in mentions if not called)),
            shape=header.shape(layout),
            weight=body.count("\n  "),
            arch=arch[1] if arch else "",
            inlining="always" if "alwaysinline" in words else "never" * ("noinline" in words),
            limits_registers=bool(directives.REGISTER_LIMIT.search(attributes)),
            calls_indirectly=bool(re.search(rf" %{NAME}\(", body)),
            asks_for_arch=reflection.asks(body),
            settled=self._may_be_settled and is_settled(item, attributes),
        )

    def _call_shapes(self, body: str) -> dict[str, list[str]]:
        shapes: dict[str, list[str]] = {}
        for call in _DIRECT_CALL.finditer(body):
            if is_built_in(call[1]):
                continue
            # Most calls differ only in their values, and parsing each would dominate a scan.
            pattern = _VALUE.sub("", call[0])
            if pattern not in self._shapes:
                parsed = Call.parse(call[0])
                assert parsed
                self._shapes[pattern] = parsed.shape(self._module.layout)
            known = shapes.setdefault(unquote(call[1]), [])
            if self._shapes[pattern] not in known:
                known.append(self._shapes[pattern])
        return shapes

    def _data(self, item: Global, symbol: Symbol) -> Symbol:
        variable, layout = item.variable, self._module.layout
        symbol = symbol._replace(
            kind=summary.VARIABLE,
            addresses=list(dict.fromkeys(map(unquote, GLOBAL.findall(variable.value)))),
        )
        if variable.keyword == "ifunc":
            return symbol._replace(kind=summary.FUNCTION)
        if variable.keyword == "alias":
            return symbol._replace(
                kind=summary.ALIAS, offset=aliasee(variable.value, layout).offset
            )
        size, alignment = layout.extent(variable.type)
        for_the_host = "externally_initialized" in variable.qualifiers
        constant = variable.keyword == "constant" and not for_the_host
        keyword = "constant" if constant else "global"
        return symbol._replace(
            declaration=f"@_ = external addrspace({variable.space}) {keyword} [{size or 1} x i8],"
            f" align {variable.alignment or alignment}",
            space=variable.space,
            size=size,
            constant=constant,
            address_matters="unnamed_addr" not in variable.qualifiers.split(),
            for_the_host=for_the_host,
            managed=item.name in self._managed,
        )
