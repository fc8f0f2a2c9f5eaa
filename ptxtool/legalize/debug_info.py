"""Debug information: the policy's level for every compile unit, in a form that ptxas reads."""

import re
from collections.abc import Mapping
from urllib.parse import quote as percent_encode

from ptxtool.ir.locations import field
from ptxtool.ir.module import GENERIC, GLOBAL_SPACE, Module
from ptxtool.ir.syntax import quote, replace_globals, string_bytes, unquote
from ptxtool.legalize.names import DISGUISE
from ptxtool.ptx.reader import statements

# One unit of any other kind marks the whole PTX as `debug`, which optimising ptxas refuses.
_EMISSION_KINDS = {"none": "NoDebug", "lines": "DebugDirectivesOnly", "full": "FullDebug"}
_UNIT_LISTS = re.compile(r", (enums|retainedTypes|globals|imports|macros): !\d+")
_ABOUT_TYPES = re.compile(
    r', linkageName: "[^"]*"|, (templateParams|declaration|containingType|annotations): !\d+'
)
_FILE_PART = re.compile(r'((?:filename|directory): )("[^"]*")')
_SAFE_IN_PATHS = "/ !#$&'()*+,:;<=>?@[]^`{|}"


def apply_policy(module: Module, level: str) -> None:
    def unit(match: re.Match[str]) -> str:
        text = re.sub(r"emissionKind: \w+", f"emissionKind: {_EMISSION_KINDS[level]}", match[0])
        text = re.sub(r', splitDebugFilename: "[^"]*"|, dwoId: \d+', "", text)
        return text if level == "full" else _UNIT_LISTS.sub("", text)

    module.metadata = re.sub(r"!DICompileUnit\(.*", unit, module.metadata)
    module.metadata = re.sub(r"!DIFile\(.*", _readable_file, module.metadata)
    if level != "full":
        _forget_variables(module)


def forget_types(module: Module) -> None:
    """Leave what clang writes when it is asked for lines alone."""
    _forget_variables(module)
    for item in module.globals.values():
        if item.text.startswith("declare !dbg"):
            item.text = re.sub(r" !dbg !\d+", "", item.text)
    nodes = module.nodes()
    untyped = str(max(map(int, nodes)) + 1)
    for number, node in nodes.items():
        if node.startswith("distinct !DISubprogram("):
            node = _ABOUT_TYPES.sub("", node)
            node = re.sub(r"scope: !\d+(?=, file: (!\d+))", r"scope: \1", node)
            nodes[number] = re.sub(r"type: !\d+", f"type: !{untyped}", node)
        elif block := re.match(r"distinct !DILexicalBlock\((scope: !\d+, file: !\d+)", node):
            nodes[number] = f"!DILexicalBlockFile({block[1]}, discriminator: 0)"  # not a scope
        elif node.startswith("distinct !DICompileUnit("):
            lines_only = node.replace("FullDebug", _EMISSION_KINDS["lines"])
            nodes[number] = re.sub(r', flags: "[^"]*"', "", _UNIT_LISTS.sub("", lines_only))
    module.take_used_nodes({**nodes, untyped: "!DISubroutineType(types: !{})"})


def _forget_variables(module: Module) -> None:
    for function in module.functions("#dbg_"):
        function.text = re.sub(r"\n    #dbg_.*", "", function.text)
    for item, variable in module.variables():
        kept = tuple(option for option in variable.options if not option.startswith("!dbg"))
        item.variable = variable._replace(options=kept)
    module.metadata = re.sub(r", retainedNodes: !\d+", "", module.metadata)


def without_absent_variables(module: Module, nodes: Mapping[str, str]) -> Mapping[str, str]:
    """The nodes for a part of a module. A debugger that met a variable of another part here
    would call the real one optimised out."""
    present = {option for _, variable in module.variables() for option in variable.options}
    lists = {}
    for unit in re.findall(r"!(\d+)", module.named_metadata.get("!llvm.dbg.cu", "")):
        if listed := field(nodes[unit], "globals"):
            entries = re.findall(r"!(\d+)", nodes[listed])
            kept = (n for n in entries if f"!dbg !{n}" in present or "stack_value" in nodes[n])
            lists[listed] = f"!{{{', '.join(f'!{n}' for n in kept)}}}"
    return {**nodes, **lists} if lists else nodes


def _readable_file(node: re.Match[str]) -> str:
    """ptxas decodes no escapes in a path and rejects other bytes than ASCII."""

    def encoded(part: re.Match[str]) -> str:
        return part[1] + quote(percent_encode(string_bytes(part[2]), _SAFE_IN_PATHS).encode())

    # Checksums and embedded source are DWARF 5, and must be on all files or none.
    return _FILE_PART.sub(encoded, re.sub(r", (checksumkind|checksum|source): [^,)]+", "", node[0]))


def describe_as_emitted(module: Module) -> None:
    """Make full debug information agree with the PTX about names and address spaces."""
    nodes = module.nodes()
    for item in module.globals.values():
        attached = re.search(r"!dbg !(\d+)", item.header)
        if attached and item.is_definition:
            number = field(nodes[attached[1]], "var") or attached[1]
            nodes[number] = _named(nodes[number], unquote(item.name).removesuffix(DISGUISE))
    module.set_nodes(nodes)
    _move_to_global_space(module)


def _named(node: str, name: str) -> str:
    if unquote(field(node, "linkageName") or field(node, "name")) == name:
        return node
    node = re.sub(r'linkageName: "[^"]*", ', "", node)
    return node.replace("(", f"(linkageName: {quote(name.encode())}, ", 1)


def _move_to_global_space(module: Module) -> None:
    """The back end does this too, but leaves the variable's debug information behind."""
    moved = {item.name for item, variable in module.variables() if variable.space == GENERIC}

    def cast(name: str) -> str | None:
        return f"addrspacecast (ptr addrspace({GLOBAL_SPACE}) @{name} to ptr)" * (name in moved)

    for item in module.globals.values() if moved else ():
        if item.is_function:
            item.text = replace_globals(item.text, cast)
            continue
        variable = item.variable
        qualifiers = variable.qualifiers
        if item.name in moved:
            space = f"addrspace({GLOBAL_SPACE}) "
            qualifiers = re.sub(r"(externally_initialized )?$", rf"{space}\1", qualifiers, count=1)
        value = replace_globals(variable.value, cast)
        item.variable = variable._replace(qualifiers=qualifiers, value=value)
    module.metadata = replace_globals(module.metadata, cast)


def ptx_with_lines_only(ptx: str) -> str:
    """PTX from elsewhere, as any policy can assemble and merge it."""
    kept = (s for s in statements(ptx) if s.kind != "section" or ".debug_str" in s.head)
    lines = (re.sub(r",\s*debug\b", "", s.text) if s.kind == "target" else s.text for s in kept)
    return "\n".join([*lines, ""])
