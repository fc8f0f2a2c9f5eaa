"""Constructors in a module of kernels. Nothing will run them, so the link has to."""

import re
from collections.abc import Sequence

from ptxtool.graphs import reach
from ptxtool.ir import llvm
from ptxtool.ir.module import Module
from ptxtool.ir.syntax import GLOBAL, replace_local, spell, unquote

_AT_EXIT = "@ptxtool.at_exit"
_REGISTRATION = re.compile(rf"^(  %\S+ = ).*call .*{_AT_EXIT}\(ptr [^,@]*{GLOBAL.pattern}.*", re.M)
_TOUCHES_ONLY_ITS_OBJECT = re.compile(r"memory\((none|read|(read, )?argmem: \w+)(, \w+: none)*\)")


def evaluate(
    module: Module, constructors: Sequence[str], target: llvm.Machine
) -> tuple[llvm.Native, list[str]]:
    """Fold constructors into initial values, in any build type. Also gives those that resist."""
    names = [spell(name) for name in constructors]
    for name in reach(names, lambda name: GLOBAL.findall(module.globals[name].text)):
        item = module.globals[name]
        if item.is_function and item.is_definition and name != "__cxa_atexit":
            item.text = replace_local(item.text, "@__cxa_atexit", _AT_EXIT)
            if "optnone" in (attributes := module.attributes_of(item)):
                module.set_attributes(item, re.sub(r"\b(optnone|noinline)\b", "", attributes))
    module.add(f"declare i32 {_AT_EXIT}(ptr, ptr, ptr)")
    entry = "{ i32, ptr, ptr }"
    entries = ", ".join(f"{entry} {{ i32 {i}, ptr @{n}, ptr null }}" for i, n in enumerate(names))
    module.add(f"@llvm.global_ctors = appending global [{len(names)} x {entry}] [{entries}]")

    for step in (_drop_idle_destructors, _restore_at_exit):
        native = llvm.parse(module)
        llvm.optimize(native, target, 3)
        module = llvm.text_of(native)
        step(module)
    left = module.globals.pop("llvm.global_ctors", None)
    return llvm.parse(module), [unquote(n) for n in GLOBAL.findall(left.header if left else "")]


def _drop_idle_destructors(module: Module) -> None:
    """A destructor that touches only its object has no effect as the module is unloaded."""

    def dropped(call: re.Match[str]) -> str:
        idle = _TOUCHES_ONLY_ITS_OBJECT.search(module.attributes_of(module.globals[call[2]]))
        return f"{call[1]}add i32 0, 0" if idle else call[0]

    for function in module.functions(_AT_EXIT):
        function.text = _REGISTRATION.sub(dropped, function.text)


def _restore_at_exit(module: Module) -> None:
    for function in module.functions(_AT_EXIT):
        function.text = replace_local(function.text, _AT_EXIT, "@__cxa_atexit")
