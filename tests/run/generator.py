"""Random C programs without undefined behaviour, whose output depends on every statement."""

import random

INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)] + ["Wide"]
FLOATS = ["float", "double"]
PRELUDE = """#include <stdint.h>
#include <stdio.h>
typedef unsigned __int128 Wide;
typedef struct { int8_t a; double b; uint16_t c[3]; int32_t d : 11, e : 5; } Record;
static double tame(double x) { return x > -1e9 && x < 1e9 ? x : 0.75; }
static uint64_t bits(double x) { uint64_t u; __builtin_memcpy(&u, &x, 8); return u; }
"""


class Generator:
    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.functions = 0

    def pick(self, *choices):
        return self.draw.choice(choices)

    def integer(self, depth=3):
        if depth == 0:
            constant = f"{self.draw.getrandbits(self.pick(3, 8, 31, 64))}ull"
            variable = f"i{self.draw.randrange(6)}"
            return self.pick(constant, variable, variable, variable, "r.d", "r.a", "r.c[i0 & 1]")
        a, b, type = self.integer(depth - 1), self.integer(depth - 1), self.pick(*INTEGERS)
        word = self.pick("uint32_t", "uint64_t", "uint64_t", "Wide")
        return self.pick(
            f"({type})(({word}){a} {self.pick(*'+-*^|&')} ({word}){b})",
            f"({type})(({word}){a} {self.pick(*'+-*')} ({word}){b})",
            f"(({type}){a} {self.pick(*'/%')} ({type})(({b} & 0x3f3f3f3f3f3f3f3f) | 1))",
            f"(({type}){a} {self.pick(*'/%')} {self.pick(3, 7, 10, 16, 1000)})",
            f"(({word}){a} << ({b} & 31))",
            f"(({type}){a} >> ({b} & 7))",
            f"rotate({a}, {b} & 31)",
            f"(({type}){a} {self.pick('<', '<=', '==')} ({type}){b} ? {self.integer(0)} : {a})",
            f"__builtin_{self.pick('popcountll', 'clzll', 'ctzll', 'bswap64')}({a} | 256)",
            f"({type})(int64_t)tame({self.real(depth - 1)})",
            f"table[{a} & 15]",
        )

    def real(self, depth=3):
        if depth == 0:
            variable = f"f{self.draw.randrange(4)}"
            return self.pick(self.draw.uniform(-9, 9).hex(), variable, variable, "r.b").join("()")
        a, b, type = self.real(depth - 1), self.real(depth - 1), self.pick(*FLOATS)
        f = "f" * (type == "float")
        return self.pick(
            f"(({type}){a} {self.pick(*'+-*/')} ({type}){b})",
            f"(({type}){a} {self.pick(*'+-*/')} ({type}){b})",
            f"__builtin_fma{f}({a}, {b}, {self.real(0)})",
            f"__builtin_sqrt{f}(__builtin_fabs({a}))",
            f"__builtin_{self.pick('floor', 'ceil', 'trunc', 'rint', 'round')}{f}({a})",
            f"({a} {self.pick('<', '>=', '!=')} {b} ? {self.real(0)} : -{a})",
            f"({type})({self.pick(*INTEGERS[:-1])}){self.integer(depth - 1)}",
        )

    def statement(self, depth):
        kind = self.draw.randrange(10 if depth else 6)
        if kind < 3:
            target = self.pick(f"i{self.draw.randrange(6)}", "r.d", "r.c[i1 & 1]", "table[i2 & 15]")
            return f"sum = sum * 31 + ({target} = {self.integer()});"
        if kind < 6:
            target = self.pick(f"f{self.draw.randrange(4)}", "r.b")
            return f"sum = sum * 31 + bits({target} = tame({self.real()}));"
        if kind == 6:
            return f"if ({self.integer(2)} & 1) {self.block(depth)} else {self.block(depth)}"
        if kind == 7:
            return f"for (int n = {self.integer(1)} & 7; n > 0; n--) {self.block(depth)}"
        if kind == 8 and self.functions:
            callee = f"functions[(uint32_t){self.integer(1)} % {min(self.functions, 2)}]"
            return f"{{ Record t = {callee}(r, sum, f0); sum += t.c[2]; r = t; }}"
        cases = [f"case {n}: {self.statement(0)} {self.pick('break;', '')}" for n in range(5)]
        return f"switch ((int)(sum >> 9 & 7)) {{ {' '.join(cases)} }}"

    def block(self, depth):
        return "{\n" + "\n".join(self.statement(depth - 1) for _ in range(2)) + "\n}"

    def function(self):
        variables = [f"{self.pick(*INTEGERS)} i{n} = sum * {2 * n + 1} >> {n};" for n in range(6)]
        variables += [f"{self.pick(*FLOATS)} f{n} = x / {n + 1};" for n in range(4)]
        body = [self.statement(2) for _ in range(5)]
        head = f"static Record function{self.functions}(Record r, uint64_t sum, float x) {{"
        self.functions += 1
        tail = ["r.c[2] = sum ^ sum >> 16 ^ sum >> 32 ^ sum >> 48;", "return r;", "}"]
        return "\n".join([head, "uint32_t table[16] = {1, 2, 3, sum};", *variables, *body, *tail])


def program(seed, count=6):
    generator = Generator(seed)
    names = ", ".join(f"function{n}" for n in range(count))
    definitions = "\n".join(generator.function() for _ in range(count))
    return f"""{PRELUDE}
static uint32_t rotate(uint32_t x, int n) {{ return x << n | x >> (-n & 31); }}
extern Record (*functions[])(Record, uint64_t, float);
{definitions}
Record (*functions[])(Record, uint64_t, float) = {{{names}}};
int main(void) {{
  Record r = {{1, 2.5, {{3, 4, 5}}, 6, 7}};
  for (uint64_t n = 0; n < {20 * count}; n++) {{
    r = functions[n % {count}](r, (n + {seed}) * 0x9e3779b97f4a7c15, n * 0.37f);
    printf("%x %x %d %llx\\n", r.c[2], r.c[0], r.d, (unsigned long long)bits(r.b));
  }}
}}
"""
