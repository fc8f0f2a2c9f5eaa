"""How well aligned an address is. LLVM's own analysis stops at a cast between address spaces."""

from ptxtool.ir.constants import Address, NotAnAddressError, evaluate
from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand

_MOST, _DEEPEST = 1 << 12, 50


class Alignments:
    def __init__(self, module: IrModule, function: Function) -> None:
        self._module, self._function = module, function
        self._known: dict[str, int] = {}

    def of(self, value: Operand, depth: int = 0) -> int:
        """A power of two that divides an address or a number."""
        if value.type.is_vector:
            return 1
        if not value.is_local:
            return self._of_constant(value)
        if value.value not in self._known:
            self._known[value.value] = 1  # for a loop that leads back to it
            made = self._function.definition(value.value)
            if isinstance(made, Instruction) and depth < _DEEPEST:
                self._known[value.value] = min(_MOST, self._of_result(made, depth + 1))
        return self._known[value.value]

    def _of_constant(self, value: Operand) -> int:
        try:
            constant = evaluate(value.type, value.value, self._module.layout)
        except NotAnAddressError:
            return 1
        if not isinstance(constant, Address):
            return _lowest_bit(constant)
        variable = self._module.variable(constant.name)
        return _lowest_bit(((variable and variable.alignment) or 1) | constant.offset)

    def _of_result(self, made: Instruction, depth: int) -> int:
        operands = made.operands
        match made.opcode:
            case "addrspacecast" | "zext" | "sext" | "trunc":
                return self.of(operands[0], depth)
            case "add" | "sub" | "or":
                return min(self.of(each, depth) for each in operands)
            case "and":
                return max(self.of(each, depth) for each in operands)
            case "mul":
                return self.of(operands[0], depth) * self.of(operands[1], depth)
            case "shl":
                return self.of(operands[0], depth) << max(operands[1].number or 0, 0)
            case "alloca":
                return made.alignment or 1
            case "phi":
                incoming = (Operand(made.type, value) for value, _ in made.incoming)
                return min(self.of(self._step(made, each), depth) for each in incoming)
            case "getelementptr":
                return self._of_element(made, depth)
        return 1

    def _step(self, counter: Instruction, value: Operand) -> Operand:
        """What is added to the counter to give the value, or else the value."""
        made = self._function.definition(value.value)
        if not isinstance(made, Instruction) or made.opcode != "add":
            return value
        return made.operands[1] if made.operands[0].value == counter.name else value

    def _of_element(self, step: Instruction, depth: int) -> int:
        offset, scaled = self._module.layout.steps(step.operands)
        products = (_lowest_bit(size) * self.of(index, depth) for index, size in scaled)
        return min(self.of(step.operands[1], depth), _lowest_bit(offset), *products)


def _lowest_bit(number: int) -> int:
    return min(number & -number or _MOST, _MOST)
