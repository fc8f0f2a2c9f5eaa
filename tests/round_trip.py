"""Every part of the typed model prints as LLVM printed it."""

from ptxtool.ir.instructions import Call, parse
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import seal


def check_round_trip(printed):
    """Gives the opcodes that it met."""
    module, opcodes = IrModule(seal(printed)), set()
    for function in module.functions(declared_too=True):
        before = function.text
        function.signature = function.signature
        if function.is_definition:
            function.blocks = function.blocks
        assert function.text == before
        for line in set(before.split("\n")):
            if line.startswith("  ") and not line.startswith("    #dbg_"):
                parsed = parse(line)
                assert str(parsed) == line.rstrip()
                operands = parsed.arguments if isinstance(parsed, Call) else parsed.operands[:1]
                assert all(each.type for each in operands), line
                opcodes.add(parsed.opcode)
    for item in module.data():
        before, item.variable = item.text, item.variable
        assert item.text == before
    for reference, text in module.metadata.texts.items():
        node = module.metadata[reference]
        assert not node.kind or str(node) == text
    return opcodes
