"""Variables whose initial values hold each other's addresses, such as a ring or a list head.

The back end cannot order them. It is shown a stand-in for each, and the PTX is then given the real
names, declared ahead of their definitions.
"""

import re

from ptxtool.graphs import components
from ptxtool.ir.module import Module
from ptxtool.ir.syntax import GLOBAL, replace_globals, spell, unquote
from ptxtool.ptx.merge import merge
from ptxtool.ptx.reader import IDENTIFIER, rename, without_comments

_STAND_IN = "$ahead"


def repair(module: Module) -> bool:
    holders = {item.name: v for item, v in module.variables() if "@" in v.value}
    uses = {
        name: [used for used in GLOBAL.findall(variable.value) if used in holders]
        for name, variable in holders.items()
    }
    changed = False
    for group in components(holders, uses.__getitem__):
        if len(group) == 1 and group[0] not in uses[group[0]]:
            continue
        stand_ins = {name: f"@{spell(unquote(name) + _STAND_IN)}" for name in group}
        for name in group:
            item, variable = module.globals[name], holders[name]
            item.variable = variable._replace(value=replace_globals(variable.value, stand_ins.get))
            item.text = item.with_linkage()  # only a visible variable can be declared ahead
            module.add(f"{stand_ins[name]} = external addrspace({variable.space}) global i8")
        changed = True
    return changed


def repair_ptx(ptx: str) -> str:
    if _STAND_IN not in ptx:
        return ptx
    names = re.findall(rf"^\.extern .* ({IDENTIFIER}){re.escape(_STAND_IN)};", ptx, re.M)
    return merge([rename(without_comments(ptx), {name + _STAND_IN: name for name in names})])
