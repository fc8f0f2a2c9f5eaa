"""Debug information: the policy's level for every compile unit, in a form that ptxas reads."""

from urllib.parse import quote as percent_encode

from ptxtool.ir.globals import Data
from ptxtool.ir.metadata import Node
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import quote, string_bytes, unquote
from ptxtool.ir.types import GENERIC, GLOBAL_SPACE
from ptxtool.legalize.setting import Setting
from ptxtool.legalize.symbols.names import DISGUISE

# One unit of any other kind marks the whole PTX as `debug`, which optimising ptxas refuses.
_EMISSION_KINDS = {"none": "NoDebug", "lines": "DebugDirectivesOnly", "full": "FullDebug"}
_UNIT_LISTS = ("enums", "retainedTypes", "globals", "imports", "macros")
_ABOUT_TYPES = ("linkageName", "templateParams", "declaration", "containingType", "annotations")
_SAFE_IN_PATHS = "/ !#$&'()*+,:;<=>?@[]^`{|}"


def level_of(module: IrModule) -> str:
    kinds = {unit.get("emissionKind") for _, unit in module.metadata.units()}
    return "full" if "FullDebug" in kinds else "lines" if kinds - {"NoDebug"} else "none"


def apply_policy(module: IrModule, setting: Setting) -> None:
    nodes, level = module.metadata, setting.debug_info
    had_types = level_of(module) == "full"
    if level != "full":
        _forget_variables(module)
    for reference, unit in nodes.units():
        unit = unit.changed(emissionKind=_EMISSION_KINDS[level], splitDebugFilename="", dwoId="")
        nodes[reference] = unit if level == "full" else unit.without(*_UNIT_LISTS)
    for reference, file in nodes.of_kind("DIFile"):
        paths = {part: _readable(file.get(part)) for part in ("filename", "directory")}
        # Checksums and embedded source are DWARF 5, and must be on all files or none.
        nodes[reference] = file._replace(fields=paths)
    if had_types and level != "full":
        module.drop_unused_metadata()


def _readable(path: str) -> str:
    """ptxas decodes no escapes in a path and rejects other bytes than ASCII."""
    return quote(percent_encode(string_bytes(path), _SAFE_IN_PATHS).encode())


def keep_only_lines(module: IrModule) -> None:
    """Leave what clang writes when it is asked for lines alone."""
    _forget_variables(module)
    nodes = module.metadata
    for function in module.functions(declared_too=True):
        if not function.is_definition:
            function.drop_debug_node()
    untyped = nodes.add("!DISubroutineType(types: !{})")
    for reference, node in nodes.of_kind("DISubprogram", distinct_only=True):
        scope = node.get("file") or node.get("scope")
        nodes[reference] = node.without(*_ABOUT_TYPES).changed(scope=scope, type=untyped)
    for reference, block in nodes.of_kind("DILexicalBlock"):
        fields = {"scope": block.get("scope"), "file": block.get("file") or "null"}
        nodes[reference] = Node("DILexicalBlockFile", {**fields, "discriminator": "0"})  # no scope
    for reference, unit in nodes.units():
        unit = unit.without("flags", *_UNIT_LISTS)
        nodes[reference] = unit.changed(emissionKind=_EMISSION_KINDS["lines"])
    module.drop_unused_metadata()


def _forget_variables(module: IrModule) -> None:
    for function in module.functions():
        function.drop_debug_records()
    for item, _ in module.variables():
        item.drop_debug_node()
    if level_of(module) == "full":
        for reference, node in module.metadata.of_kind("DISubprogram", distinct_only=True):
            module.metadata[reference] = node.without("retainedNodes")


def describe_as_emitted(module: IrModule, setting: Setting) -> None:
    """Make full debug information agree with the PTX about names and address spaces."""
    if setting.debug_info != "full":
        return
    nodes = module.metadata
    # A debugger finds a variable by its address, and would show this name in place of the user's.
    for item in module.functions():
        if item.debug_node:
            node, name = nodes[item.debug_node], unquote(item.name).removesuffix(DISGUISE)
            if (node.string("linkageName") or node.string("name")) != name:
                nodes[item.debug_node] = node.changed(linkageName=quote(name.encode()))
    _move_to_global_space(module)


def _move_to_global_space(module: IrModule) -> None:
    """The back end does this too, but leaves the variable's debug information behind."""
    moved = {item.name for item, variable in module.variables() if variable.space == GENERIC}

    def cast(name: str) -> str | None:
        return f"addrspacecast (ptr addrspace({GLOBAL_SPACE}) @{name} to ptr)" * (name in moved)

    for item in module.globals.values() if moved else ():
        item.rebind(cast)
        if item.name in moved and isinstance(item, Data):
            item.variable = item.variable.in_space(GLOBAL_SPACE)
    module.metadata.rebind(cast)
