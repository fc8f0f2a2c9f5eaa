"""`goto *label`. PTX has no addresses of labels, so they become numbers, and the jump a switch."""

from functools import partial

from ptxtool.ir.constants import with_label_numbers
from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule


def repair(module: IrModule) -> None:
    numbers: dict[tuple[str, str], int] = {}

    def number(function: str, label: str) -> int:
        return numbers.setdefault((function, label), len(numbers) + 1)

    def switch(function: str, jump: Instruction, out: Writer) -> str:
        if not jump.labels:
            return "unreachable"
        # One edge for each label, repeats included, as the phi nodes expect.
        default, *labels = jump.labels
        cases = " ".join(
            f"i64 {-i if label in labels[: i - 1] else number(function, label)}, label {label}"
            for i, label in enumerate(labels, 1)
        )
        value = out.value(f"ptrtoint {jump.operands[0]} to i64")
        return f"switch i64 {value}, label {default} [ {cases} ]"

    for item in module.globals.values():
        item.text = with_label_numbers(item.text, number)
    for function in module.functions():
        function.rewrite(partial(switch, function.name), "indirectbr")
