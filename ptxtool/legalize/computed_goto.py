"""`goto *label`. PTX has no addresses of labels, so they become numbers, and the jump a switch."""

import re
from functools import partial

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import NAME

_ADDRESS = re.compile(rf"blockaddress\(@({NAME}), (%{NAME})\)")
_AS_INTEGER = re.compile(r"ptrtoint \(ptr inttoptr \(i64 (\d+) to ptr\) to i\d+\)")
_JUMP = re.compile(r"indirectbr (.*), \[(.*)\](.*)")


def repair(module: Module) -> None:
    texts = [item.text for item in module.globals.values()]
    if not any("blockaddress(" in text or "indirectbr " in text for text in texts):
        return
    numbers: dict[tuple[str, str], int] = {}

    def number(function: str, label: str) -> int:
        return numbers.setdefault((function, label), len(numbers) + 1)

    def numbered(text: str) -> str:
        text = _ADDRESS.sub(lambda m: f"inttoptr (i64 {number(m[1], m[2])} to ptr)", text)
        return _AS_INTEGER.sub(r"\1", text)

    def switch(jump: re.Match[str], function: str) -> str:
        # One edge for each label, repeats included, as the phi nodes expect.
        default, *labels = re.findall(rf"%{NAME}", jump[2]) or [""]
        if not default:
            return "unreachable"
        cases = " ".join(
            f"i64 {-i if label in labels[: i - 1] else number(function, label)}, label {label}"
            for i, label in enumerate(labels, 1)
        )
        value = f"%goto.{jump.start()}"
        location = "".join(re.findall(r", !dbg !\d+", jump[3]))
        return (
            f"{value} = ptrtoint {jump[1]} to i64\n"
            f"  switch i64 {value}, label {default} [ {cases} ]{location}"
        )

    module.edit(numbered)
    for function in module.functions("indirectbr "):
        function.text = _JUMP.sub(partial(switch, function=function.name), function.text)
