"""PTX's types, and values whose operators write LLVM IR, so that rules read like the ISA."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Type(NamedTuple):
    name: str
    kind: str  # b, u or s; f for what the host computes in; h for a narrow float, held as bits
    bits: int
    ir: str
    element: str = ""  # of a packed pair


TYPES = {
    f"{kind}{bits}": Type(f"{kind}{bits}", kind, bits, f"i{bits}")
    for kind in "bus"
    for bits in (8, 16, 32, 64, 128)
}
TYPES["pred"] = Type("pred", "b", 1, "i1")
TYPES["f32"] = Type("f32", "f", 32, "float")
TYPES["f64"] = Type("f64", "f", 64, "double")
for _name, _bits in {"f16": 16, "bf16": 16, "tf32": 32, "e4m3": 8, "e5m2": 8}.items():
    TYPES[_name] = Type(_name, "h", _bits, f"i{_bits}")
for _name in "f16", "bf16", "f32", "e4m3", "e5m2", "u16", "s16":
    _bits = 2 * TYPES[_name].bits
    TYPES[f"{_name}x2"] = Type(f"{_name}x2", "b", _bits, f"i{_bits}", _name)

TYPES.update({name: Type(name, name[0], int(name[1]), "") for name in ("s4", "u4", "b1")})  # of mma

PRED, F32, F64 = TYPES["pred"], TYPES["f32"], TYPES["f64"]
U8, U32, U64, S32, S64 = (TYPES[name] for name in ("u8", "u32", "u64", "s32", "s64"))


def unsigned(bits: int) -> Type:
    return PRED if bits == 1 else TYPES[f"u{bits}"]


def doubled(type: Type) -> Type:
    return TYPES[f"{type.kind}{2 * type.bits}"]


class IrWriter:
    """The body of one IR function, as it is written."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.helpers: dict[str, str] = {}  # definitions that it needs, by name
        self._count = 0

    def emit(self, line: str) -> None:
        self.lines.append(line)

    def name(self, expression: str) -> str:
        self._count += 1
        self.lines.append(f"%t{self._count} = {expression}")
        return f"%t{self._count}"

    def label(self) -> str:
        self._count += 1
        return f"b{self._count}"

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """What is written inside runs only if the condition holds, and is of no use outside."""
        inside, after = self.label(), self.label()
        self.emit(f"br {condition}, label %{inside}, label %{after}\n{inside}:")
        yield
        self.emit(f"br label %{after}\n{after}:")

    def value(self, type: Type, expression: str) -> Value:
        return Value(self, type, self.name(expression))

    def constant(self, type: Type, number: float) -> Value:
        if type.kind == "f":
            return Value(self, type, f"0x{struct.pack('>d', number).hex()}")
        return Value(self, type, str(int(number) & (1 << type.bits) - 1))

    def call(self, type: Type, function: str, *arguments: object) -> Value:
        return self.value(type, f"call {type.ir} @{function}({', '.join(map(str, arguments))})")


class Value:
    """Its type decides between signed, unsigned and floating-point operations."""

    __slots__ = ("code", "text", "type")

    def __init__(self, code: IrWriter, type: Type, text: str) -> None:
        self.code, self.type, self.text = code, type, text

    def __str__(self) -> str:
        return f"{self.type.ir} {self.text}"

    def __bool__(self) -> bool:
        raise TypeError("a value is not known until the code runs")

    def like(self, other: Operand) -> Value:
        return other if isinstance(other, Value) else self.code.constant(self.type, other)

    def _pick(self, plain: str, signed: str, floating: str = "") -> str:
        return {"s": signed, "f": floating}.get(self.type.kind, plain)

    def _binary(self, operation: str, other: Operand) -> Value:
        return self.code.value(self.type, f"{operation} {self}, {self.like(other).text}")

    def __add__(self, other: Operand) -> Value:
        return self._binary(self._pick("add", "add", "fadd"), other)

    def __sub__(self, other: Operand) -> Value:
        return self._binary(self._pick("sub", "sub", "fsub"), other)

    def __rsub__(self, other: float) -> Value:
        return self.like(other) - self

    def __mul__(self, other: Operand) -> Value:
        return self._binary(self._pick("mul", "mul", "fmul"), other)

    def __truediv__(self, other: Operand) -> Value:
        return self._binary(self._pick("udiv", "sdiv", "fdiv"), other)

    def __mod__(self, other: Operand) -> Value:
        return self._binary(self._pick("urem", "srem"), other)

    def __and__(self, other: Operand) -> Value:
        return self._binary("and", other)

    def __or__(self, other: Operand) -> Value:
        return self._binary("or", other)

    def __xor__(self, other: Operand) -> Value:
        return self._binary("xor", other)

    def __lshift__(self, other: Operand) -> Value:
        """The count has to be less than the width, here and in >>."""
        return self._binary("shl", other)

    def __rshift__(self, other: Operand) -> Value:
        return self._binary(self._pick("lshr", "ashr"), other)

    def __invert__(self) -> Value:
        return self ^ -1

    def __neg__(self) -> Value:
        return self.code.value(self.type, f"fneg {self}") if self.type.kind == "f" else 0 - self

    def __abs__(self) -> Value:
        return self.intrinsic("fabs") if self.type.kind == "f" else self.intrinsic("abs", "i1 0")

    def compare(self, condition: str, other: Operand) -> Value:
        """By one of LLVM's conditions."""
        kind = "fcmp" if self.type.kind == "f" else "icmp"
        return self.code.value(PRED, f"{kind} {condition} {self}, {self.like(other).text}")

    def __lt__(self, other: Operand) -> Value:
        return self.compare(self._pick("ult", "slt", "olt"), other)

    def __le__(self, other: Operand) -> Value:
        return self.compare(self._pick("ule", "sle", "ole"), other)

    def __gt__(self, other: Operand) -> Value:
        return self.compare(self._pick("ugt", "sgt", "ogt"), other)

    def __ge__(self, other: Operand) -> Value:
        return self.compare(self._pick("uge", "sge", "oge"), other)

    def eq(self, other: Operand) -> Value:
        return self.compare(self._pick("eq", "eq", "oeq"), other)

    def ne(self, other: Operand) -> Value:
        return self.compare(self._pick("ne", "ne", "one"), other)

    def is_nan(self) -> Value:
        return self.compare("uno", self)

    def min(self, other: Operand) -> Value:
        return self.intrinsic(self._pick("umin", "smin", "minimumnum"), self.like(other))

    def max(self, other: Operand) -> Value:
        return self.intrinsic(self._pick("umax", "smax", "maximumnum"), self.like(other))

    def unless(self, condition: Value, other: Operand) -> Value:
        """This value, or the other one where the condition holds."""
        return self.code.value(self.type, f"select {condition}, {self.like(other)}, {self}")

    def intrinsic(self, name: str, *others: object) -> Value:
        return self.code.call(self.type, f"llvm.{name}", self, *others)

    def cast(self, type: Type) -> Value:
        """The same bits as another type: cut short, or extended by this value's own sign."""
        old = self.type
        if old.ir == type.ir:
            return Value(self.code, type, self.text)
        if old.bits == type.bits:
            return self.code.value(type, f"bitcast {self} to {type.ir}")
        if "f" in (old.kind, type.kind):
            bits = self.cast(unsigned(old.bits)) if old.kind == "f" else self
            return bits.cast(unsigned(type.bits)).cast(type)
        change = "trunc" if type.bits < old.bits else self._pick("zext", "sext")
        return self.convert(change, type)

    def convert(self, instruction: str, type: Type) -> Value:
        return self.code.value(type, f"{instruction} {self} to {type.ir}")

    def bits(self) -> Value:
        return self.cast(unsigned(self.type.bits))

    def split(self, part: Type) -> list[Value]:
        """Its parts, the lowest first."""
        whole = self.bits()
        shifts = range(0, self.type.bits, part.bits)
        return [(whole >> shift if shift else whole).cast(part) for shift in shifts]


Operand = Value | float


def join(parts: list[Value]) -> Value:
    """The opposite of Value.split."""
    if len(parts) == 1:
        return parts[0]
    type = unsigned(sum(part.type.bits for part in parts))
    whole = parts[0].bits().cast(type)
    for index, part in enumerate(parts[1:], 1):
        whole |= part.bits().cast(type) << index * part.type.bits
    return whole
