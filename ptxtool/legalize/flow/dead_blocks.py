"""Blocks that nothing leads to. Unoptimised code has them, and what they mention must not count:
what links in Release has to link in Debug."""

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.support.graphs import reach


def repair(module: IrModule) -> None:
    for function in module.functions():
        prune(function)


def prune(function: Function) -> None:
    blocks = {each.label: each for each in function.blocks}
    # A phi may name an entry block by a number that the text does not show, so it lists the dead.
    dead = blocks.keys() - reach([next(iter(blocks))], lambda label: blocks[label].successors)

    def without_dead_edges(phi: Instruction, _: Writer) -> Instruction:
        return phi.with_incoming([edge for edge in phi.incoming if edge[1] not in dead])

    if dead:
        function.blocks = [each for each in blocks.values() if each.label not in dead]
        function.rewrite(without_dead_edges, "phi")
