"""Constructors in a module of kernels. Nothing will run them, so the link has to."""

from ptxtool.ir import llvm
from ptxtool.ir.function import Function, Writer
from ptxtool.ir.globals import Data
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import seal, spell, unquote
from ptxtool.legalize.setting import Setting
from ptxtool.support.graphs import reach

_REGISTER, _HIDDEN_REGISTER = "__cxa_atexit", "ptxtool.at_exit"


class Unevaluated(Exception):
    """Its arguments are the first constructor that resists, then any destructor that it registers,
    and that one's object. Later constructors wait for it, and may be sound themselves."""


def evaluate(module: IrModule, setting: Setting) -> None:
    """Fold constructors into initial values, in any build type."""
    names = [spell(name) for name in setting.constructors]
    for name in reach(names, lambda name: _used_by(module, name)):
        function = module.function(name)
        if function and function.is_definition and name != _REGISTER:
            function.replace(f"@{_REGISTER}", f"@{_HIDDEN_REGISTER}")
            if module.attributes_of(function).has("optnone"):
                module.edit_attributes(function, lambda old: old.without("optnone", "noinline"))
    module.add(f"declare i32 @{_HIDDEN_REGISTER}(ptr, ptr, ptr)")
    entry = "{ i32, ptr, ptr }"
    entries = ", ".join(f"{entry} {{ i32 {i}, ptr @{n}, ptr null }}" for i, n in enumerate(names))
    module.add(f"@llvm.global_ctors = appending global [{len(names)} x {entry}] [{entries}]")

    def drop_if_idle(call: Call, _: Writer) -> str | None:
        """A destructor that touches only its object has no effect as the module is unloaded."""
        destructor = module.function(call.arguments[0].value[1:])
        effects = module.attributes_of(destructor).value("memory") if destructor else ""
        return "add i32 0, 0" if effects and all(map(_is_harmless, effects.split(", "))) else None

    _optimize(module, setting)
    for function in module.functions():
        function.rewrite_calls(drop_if_idle, [_HIDDEN_REGISTER])
    _optimize(module, setting)
    for function in module.functions():
        function.replace(f"@{_HIDDEN_REGISTER}", f"@{_REGISTER}")
    table = module.globals.pop("llvm.global_ctors", None)
    if isinstance(table, Data) and table.variable.mentions:
        first = table.variable.mentions[0]
        reached = map(module.function, reach([first], lambda name: _used_by(module, name)))
        call = next((call for each in reached if each for call in each.calls([_REGISTER])), None)
        registered = [name for each in call.arguments[:2] for name in each.mentions] if call else []
        raise Unevaluated(*map(unquote, [first, *registered]))


def _used_by(module: IrModule, name: str) -> list[str]:
    match item := module.globals[name]:
        case Function():
            return [used for used, _ in item.mentions]
        case Data():
            return item.variable.mentions
    return []


def _is_harmless(effect: str) -> bool:
    return effect.startswith("argmem") or effect.endswith(("none", "read"))


def _optimize(module: IrModule, setting: Setting) -> None:
    native = llvm.parse(module)
    llvm.optimize(native, setting.machine(), 3)
    module.load(seal(str(native)))
