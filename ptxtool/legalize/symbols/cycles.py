"""Variables whose initial values hold each other's addresses, such as a ring or a list head.

The back end cannot order them. It is shown a stand-in for each, and the PTX is then given the real
names, declared ahead of their definitions.
"""

import re

from ptxtool.formats.ptx.merge import merge
from ptxtool.formats.ptx.statements import IDENTIFIER, renamer, without_comments
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import spell, unquote
from ptxtool.legalize.setting import Setting
from ptxtool.support.graphs import components

_STAND_IN = "$ahead"


def repair(module: IrModule, _: Setting) -> None:
    holders = {item.name: (item, v) for item, v in module.variables() if v.mentions}
    uses = {
        name: [used for used in variable.mentions if used in holders]
        for name, (_, variable) in holders.items()
    }
    for group in components(holders, uses.__getitem__):
        if len(group) == 1 and group[0] not in uses[group[0]]:
            continue
        stand_ins = {name: f"@{spell(unquote(name) + _STAND_IN)}" for name in group}
        for name in group:
            item, variable = holders[name]
            item.rebind(stand_ins.get)
            item.text = item.with_linkage()  # only a visible variable can be declared ahead
            module.add(f"{stand_ins[name]} = external addrspace({variable.space}) global i8")


def repair_ptx(ptx: str, _: Setting) -> str:
    if _STAND_IN not in ptx:
        return ptx
    names = re.findall(rf"^\.extern .* ({IDENTIFIER}){re.escape(_STAND_IN)};", ptx, re.M)
    return merge([renamer({name + _STAND_IN: name for name in names})(without_comments(ptx))])
