"""Runs one thread of an sm_90 cubin from its disassembly, to see what ptxas made of our PTX.

It has only the instructions that the generated aggregates need, and raises KeyError at any other.
"""

import io
import operator
import re
import struct
from collections import defaultdict

from elftools.elf.elffile import ELFFile
from support import CUDA, run

WORD = 0xFFFFFFFF
UNSET = 0xDEADBEEF
STACK, LOCAL_WINDOW, OUTPUT = 1 << 20, 1 << 44, 1 << 43
LINE = re.compile(r"\s*/\*(\w+)\*/\s+(?:@(\S+) )?([A-Z][\w.]*) ?(.*?) *(?:\(\*.*)?;|(\S+):")
COMPARISONS = {
    each.upper(): getattr(operator, each) for each in ("eq", "ne", "lt", "le", "gt", "ge")
}
SIZES = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}
WITHOUT_EFFECT = {"NOP", "YIELD", "BSSY", "BSYNC", "BMOV", "MEMBAR", "ERRBAR", "CGAERRBAR", "CCTL"}


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def words_stored(cubin, count):
    """By k(out)."""
    thread = Thread(cubin)
    thread.run()
    return [thread.load(OUTPUT + 8 * n, 8) for n in range(count)]


class Thread:
    def __init__(self, cubin):
        self.registers, self.memory = defaultdict(lambda: UNSET), defaultdict(lambda: 0xAB)
        self.places, self.code = {}, {}
        self._load_data(ELFFile(io.BytesIO(cubin.read_bytes())))
        labels, base = [], 0
        for line in run(CUDA / "bin" / "nvdisasm", "-c", cubin).stdout.splitlines():
            if not (found := LINE.fullmatch(line)):
                continue
            offset, guard, opcode, operands, label = found.groups("")
            base = self.places[label] if label.startswith(".text.") else base
            labels += [label] * bool(label)
            if opcode:
                self.places |= dict.fromkeys(labels, address := base + int(offset, 16))
                listed = re.split(r", | (?=`|0x\w+$)", operands.replace(".reuse", ""))
                self.code[address], labels = (guard, opcode.split("."), listed), []
        for offset, value in (0x20, LOCAL_WINDOW), (0x28, STACK), (0x210, OUTPUT):
            self.store(self.places[".nv.constant0.k"] + offset, 8, value)

    def _load_data(self, elf):
        for number, section in enumerate(elf.iter_sections()):
            self.places[section.name] = number << 32
            if section.name.startswith((".nv.constant", ".nv.global")):
                self.memory.update(enumerate(section.data(), number << 32))
        symbols = list(elf.get_section_by_name(".symtab").iter_symbols())
        addresses = [
            (s["st_shndx"] << 32) + s["st_value"] if isinstance(s["st_shndx"], int) else 0
            for s in symbols
        ]
        for section in elf.iter_sections("SHT_RELA"):
            if section.name.startswith((".rela.nv.constant", ".rela.nv.global")):
                for each in section.iter_relocations():
                    value = addresses[each["r_info_sym"]] + each["r_addend"]
                    self.store((section["sh_info"] << 32) + each["r_offset"], 8, value)
        self.places |= {s.name: at for s, at in zip(symbols, addresses, strict=True) if s.name}

    def load(self, address, size):
        assert address % size == 0, f"a misaligned load at {self.at:#x}"
        return int.from_bytes(bytes(self.memory[address + n] for n in range(size)), "little")

    def store(self, address, size, value):
        self.memory.update(enumerate((value % (1 << 8 * size)).to_bytes(size, "little"), address))

    def get(self, text, words=1):
        if text[0] in "-~" and not text[1].isdigit():  # a negation may carry
            return (self.get(text[1:], words) ^ (1 << 32 * words) - 1) + (text[0] == "-")
        if register := re.fullmatch(r"(U?R)(\d+)(\.64)?", text):
            names = (
                f"{register[1]}{int(register[2]) + n}" for n in range(2 if register[3] else words)
            )
            return sum(self.registers[name] << 32 * n for n, name in enumerate(names))
        if symbol := re.fullmatch(r"(`|32@lo|32@hi)\(+([^ )]+)(?: \+ (\S+)@srel)?\)+", text):
            address = self.places[symbol[3] or symbol[2]]
            return {"`": address, "32@lo": address & WORD, "32@hi": address >> 32}[symbol[1]]
        if text.startswith("c["):
            return self.load(self.address(text), 4 * words)
        if text in ("RZ", "URZ", "SRZ", "SR_LMEMHIOFF", "SR_CLOCKLO"):
            return 0
        return int(text, 0) % (1 << 32 * words)

    def holds(self, text):
        name = text.removeprefix("!")
        return (name.endswith("PT") or self.registers[name] == 1) != (name != text)

    def set(self, text, value, words=1):
        kind, number = re.fullmatch(r"(U?[RP])(\w+)", text).groups()
        for n in range(words if number.isdigit() else 0):
            self.registers[f"{kind}{int(number) + n}"] = value >> 32 * n & WORD

    def address(self, text):
        terms = text[text.rindex("[") + 1 : -1].split("+")
        offset = sum(int(t, 0) if "0x" in t else self.get(t) for t in terms)
        if not text.startswith("c["):
            return offset
        bank = f".nv.constant{text[4]}"
        return self.places.get(f"{bank}.k", self.places.get(bank)) + offset

    def run(self):
        self.next = self.places["k"]
        while self.next:
            self.at, self.next = self.next, self.next + 16
            guard, (name, *self.modifiers), operands = self.code[self.at]
            if name not in WITHOUT_EFFECT and self.holds(guard or "PT"):
                vars(Thread)[name.removeprefix("U")](self, *operands)

    def has(self, modifier):
        return modifier in self.modifiers

    def EXIT(self, _):
        self.next = 0

    def BRA(self, *operands):
        if all(map(self.holds, operands[:-1])):
            self.next = self.get(operands[-1])

    def CALL(self, *operands):
        self.next = sum(self.get(each, 2) for each in operands)

    RET = CALL

    def MOV(self, to, source):
        self.set(to, self.get(source))

    R2UR = S2R = MOV

    def CS2R(self, to, source):
        self.set(to, self.get(source), 1 if self.has("32") else 2)

    def P2R(self, to, file, rest, mask):
        bits = sum(self.holds(f"{file[:-1]}{n}") << n for n in range(7))
        self.set(to, bits & self.get(mask) | self.get(rest) & ~self.get(mask))

    P2UR = P2R

    def HFMA2(self, to, _zero, _also_zero, high, low):
        self.set(to, int.from_bytes(struct.pack("<2e", float(low), float(high)), "little"))

    def _size(self):
        return next((SIZES[each] for each in self.modifiers if each in SIZES), 4)

    def LD(self, to, place, base=0):
        value = self.load(base + self.address(place), size := self._size())
        value = signed(value, 8 * size) if self.has(f"S{8 * size}") else value
        self.set(to, value, max(1, size // 4))

    def ST(self, place, source, base=0):
        address, size = base + self.address(place), self._size()
        assert address % size == 0, f"a misaligned store at {self.at:#x}"
        self.store(address, size, self.get(source, max(1, size // 4)))

    LDG = LDC = LD
    STG = ST

    def LDL(self, to, place):
        self.LD(to, place, LOCAL_WINDOW)

    def STL(self, place, source):
        self.ST(place, source, LOCAL_WINDOW)

    def _add(self, to, operands, compute, words=1):
        """Predicates before the sources get the carries, and those after them are added."""
        numbers = [n for n, each in enumerate(operands) if not re.match("!?U?P", each)]
        total = compute(*operands[numbers[0] : numbers[-1] + 1])
        total += sum(map(self.holds, operands[numbers[-1] + 1 :]))
        self.set(to, total, words)
        for n, carry in enumerate(operands[: numbers[0]]):
            self.set(carry, total >> 32 * words > n)

    def IADD3(self, to, *operands):
        self._add(to, operands, lambda *terms: sum(map(self.get, terms)))

    VIADD = IADD3

    def IMAD(self, to, *operands):
        words = 2 if self.has("WIDE") or self.has("HI") else 1
        factor = (lambda value: value) if self.has("U32") else signed

        def compute(a, b, c):
            total = factor(self.get(a)) * factor(self.get(b)) % (1 << 32 * words) + self.get(
                c, words
            )
            return total >> 32 if self.has("HI") else total

        self._add(to, operands, compute, 1 + self.has("WIDE"))

    def LEA(self, to, *operands):
        def compute(a, b, *rest):
            high = signed(self.get(a)) >> 32 if self.has("SX32") else self.get(rest[0])
            shifted = (high << 32 | self.get(a)) << self.get(rest[-1])
            return (shifted >> 32 * self.has("HI") & WORD) + self.get(b)

        self._add(to, operands, compute)

    @staticmethod
    def _logic(table, a, b, c):
        rows = (n for n in range(8) if int(table, 0) >> n & 1)
        return sum(
            (a if n & 4 else ~a) & (b if n & 2 else ~b) & (c if n & 1 else ~c) & WORD for n in rows
        )

    def LOP3(self, *operands):
        *is_not_zero, to, a, b, c, table, _ = operands
        self.set(to, value := self._logic(table, *map(self.get, (a, b, c))))
        for each in is_not_zero:
            self.set(each, value != 0)

    def PLOP3(self, to, _, a, b, c, table, _other):
        self.set(to, self._logic(table, *map(self.holds, (a, b, c))) & 1)

    def SHF(self, to, low, count, high):
        pair = self.get(high) << 32 | self.get(low)
        pair = signed(pair, 64) if self.has("S32") or self.has("S64") else pair
        limit = 64 if self.has("U64") or self.has("S64") else 32
        count = self.get(count) % limit if self.has("W") else min(self.get(count), limit)
        self.set(to, (pair << count if self.has("L") else pair >> count) >> 32 * self.has("HI"))

    def PRMT(self, to, low, selector, high):
        pair, result = self.get(high) << 32 | self.get(low), 0
        for n in range(4):
            digit = self.get(selector) >> 4 * n
            byte = pair >> 8 * (digit & 7) & 255
            result |= (255 * (byte >> 7) if digit & 8 else byte) << 8 * n
        self.set(to, result)

    def SGXT(self, to, source, count):
        value, bits = self.get(source), min(self.get(count), 32)
        self.set(to, value % (1 << bits) if self.has("U32") else signed(value, bits))

    def BMSK(self, to, start, count):
        self.set(to, (1 << min(self.get(count), 32)) - 1 << min(self.get(start), 32))

    def SEL(self, to, a, b, condition):
        self.set(to, self.get(a if self.holds(condition) else b))

    def ISETP(self, to, _, a, b, other, low_words=None):
        a, b = (self.get(each) if self.has("U32") else signed(self.get(each)) for each in (a, b))
        result = (
            self.holds(low_words) if low_words and a == b else COMPARISONS[self.modifiers[0]](a, b)
        )
        self.set(to, (operator.or_ if self.has("OR") else operator.and_)(result, self.holds(other)))

    def _float(self):
        return ("<d", 2) if self.has("F64") else ("<f", 1)

    def _integer(self):
        return next((each for each in self.modifiers if re.fullmatch(r"[SU]\d+", each)), "S32")

    def I2F(self, to, source):
        (form, words), bits = self._float(), int(self._integer()[1:])
        value = self.get(source, max(1, bits // 32)) % (1 << bits)
        value = signed(value, bits) if self._integer()[0] == "S" else value
        self.set(to, int.from_bytes(struct.pack(form, value), "little"), words)

    def F2I(self, to, source):
        (form, words), bits = self._float(), int(self._integer()[1:])
        (value,) = struct.unpack(form, self.get(source, words).to_bytes(4 * words, "little"))
        lowest = -(1 << bits - 1) if self._integer()[0] == "S" else 0
        whole = int(min(max(lowest, value), lowest + (1 << bits) - 1)) if value == value else 0
        self.set(to, whole, max(1, bits // 32))

    I2FP = I2F
