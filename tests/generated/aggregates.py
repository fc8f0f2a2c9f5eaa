"""Random structures, unions and classes, passed and returned in every way that C and C++ have."""

import random
from typing import NamedTuple

SCALARS = [
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "bool",
    "__int128",
    "void *",
    "Triple",
]
PROLOGUE = """#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
typedef unsigned long Word;
typedef float Triple __attribute__((vector_size(16)));
static Word mix(Word sum, Word more) { return (sum ^ more) * 0x100000001b3 + (sum >> 40); }
static volatile Word salt = 1;
#ifdef __cplusplus
static int alive;
/* It knows whether it was moved behind its back. */
struct Tracked {
  Tracked *self = this; Word value = 0;
  Tracked() { alive++; }
  Tracked(const Tracked &other) : value(other.value + (other.self != &other)) { alive++; }
  Tracked &operator=(const Tracked &other) { value = other.value; return *this; }
  ~Tracked() { alive -= self == this; self = nullptr; }
};
#endif
"""


class Aggregate(NamedTuple):
    name: str
    leaves: list[tuple[str, str]]  # the path and type of each number, in one member of each union
    is_plain: bool  # it may go in a union, or through `...`


class Generator:
    def __init__(self, seed, cxx):
        self.draw, self.seed, self.cxx, self.types, self.text = (
            random.Random(seed),
            seed,
            cxx,
            [],
            "",
        )

    def chance(self, share):
        return self.draw.random() < share

    def member(self, name, plain_only):
        """Its declaration, its leaves, and whether it can be copied as bytes."""
        known = [each for each in self.types if each.is_plain or not plain_only]
        if self.chance(0.15):
            kind, width = self.draw.choice([("unsigned char", 8), ("unsigned", 32), ("Word", 64)])
            return f"{kind} {name} : {self.draw.randint(1, width)};", [(f".{name}", kind)], True
        if self.cxx and not plain_only and self.chance(0.1):
            return f"Tracked {name};", [(f".{name}.value", "Word")], False
        scalar = self.draw.choice(SCALARS)
        own = Aggregate(scalar, [("", scalar)], True)
        own = self.draw.choice(known) if known and self.chance(0.4) else own
        count = self.draw.randint(1, 9 if own.name == "char" else 3) if self.chance(0.3) else 0
        places = [f".{name}[{n}]" for n in range(count)] or [f".{name}"]
        leaves = [(place + path, kind) for place in places for path, kind in own.leaves]
        return f"{own.name} {name}{f'[{count}]' * bool(count)};", leaves, own.is_plain

    def define(self):
        name, is_union = f"T{self.seed}_{len(self.types)}", self.chance(0.4)
        packing = self.draw.choice([0, 0, 0, 0, 1, 2, "packed"])
        count = self.draw.randint(1, 4)
        members = [
            self.member(f"m{len(self.types)}_{n}", is_union or packing) for n in range(count)
        ]
        chosen = [self.draw.choice(members)] if is_union else members
        leaves = [leaf for _, some, _ in chosen for leaf in some]
        is_plain, base = all(plain for _, _, plain in members), ""
        structs = [each for each in self.types if f"struct {each.name} " in self.text]
        if self.cxx and structs and not (is_union or packing) and self.chance(0.2):
            parent = self.draw.choice(structs)
            base, leaves, is_plain = f": {parent.name}", parent.leaves + leaves, False
        attributes = ["packed"] * (packing == "packed")
        attributes += [f"aligned({self.draw.choice([8, 16, 32])})"] * self.chance(0.15)
        body = " ".join(text for text, _, _ in members)
        keyword = "union" if is_union else "struct"
        text = f"typedef {keyword} {name} {base} {{ {body} }} __attribute__(({', '.join(attributes)})) {name};\n"
        self.text += (
            f"#pragma pack(push, {packing})\n{text}#pragma pack(pop)\n"
            if packing in (1, 2)
            else text
        )
        self.types.append(Aggregate(name, leaves[:60], is_plain))

    def functions(self, own):
        t, fill, read = own.name, "", ""
        for n, (path, kind) in enumerate(own.leaves):
            number = f"mix(from, {n} + 0x0123456789abcdef)"
            value = {
                "bool": f"{number} >> 9 & 1",
                "float": f"{number} % 9999",
                "double": f"{number} % 99999",
            }
            if kind == "Triple":
                fill += (
                    f"{{ Triple lanes = {{1, 2, 3, (float)({number} % 999)}}; x{path} = lanes; }}"
                )
                read += f"{{ Triple lanes = x{path}; sum = mix(sum, (Word)lanes[3]); }}"
            else:
                fill += f"x{path} = ({kind})({value.get(kind, number)});"
                read += f"sum = mix(sum, (Word)x{path});"
        apart = ["__attribute__((noinline))" * self.chance(0.7) for _ in range(3)]
        self.text += f"""
            {apart[0]} static {t} make_{t}(Word from) {{ {t} x = {{}}; {fill} return x; }}
            {apart[1]} static Word read_{t}(Word sum, {t} x) {{ {read} return sum; }}
            {apart[2]} static {t} relay_{t}(char c, {t} x, {t} spoilt) {{ spoilt = make_{t}(c); return x; }}
            static {t} (*volatile pointer_{t})(char, {t}, {t}) = relay_{t};
            static {t} global_{t}; static struct {{ char c; {t} inner[2]; }} holder_{t};\n"""

    def variadic(self):
        plain = [each.name for each in self.types if each.is_plain]
        passed = self.draw.choices([*plain, *plain, "int", "double"], k=5)
        reads, arguments = "", []
        for kind in passed:
            if kind in plain:
                reads += f"{{ {kind} x = va_arg(list, {kind}); sum = read_{kind}(sum, x); }}"
                forms = (
                    f"make_{kind}(salt + 5)",
                    f"global_{kind}",
                    f"holder_{kind}.inner[1]",
                    f"local_{kind}",
                )
                arguments.append(self.draw.choice([*forms, f"holder_{kind}.inner[salt]"]))
            else:
                reads += f"sum = mix(sum, (Word)va_arg(list, {kind}));"
                arguments.append(f"({kind})(salt + 7)")
        self.text += f"static Word many{self.seed}(Word sum, ...) {{ va_list list; va_start(list, sum); {reads} va_end(list); return sum; }}\n"
        return f"many{self.seed}(0, {', '.join(arguments)})"

    def code(self):
        steps, results = "", []
        for _ in range(4):
            self.define()
        for own in self.types:
            self.functions(own)
            t = own.name
            steps += f"""{t} local_{t} = make_{t}(salt);
                global_{t} = relay_{t}(2, make_{t}(salt + 1), local_{t});
                holder_{t}.inner[1] = pointer_{t}(3, local_{t}, global_{t});\n"""
            results.append(
                f"read_{t}(read_{t}(read_{t}(0, local_{t}), global_{t}), holder_{t}.inner[1])"
            )
        results.append(self.variadic())
        printed = "".join(
            f'printf("{self.seed}.{n} %lx\\n", {each});\n' for n, each in enumerate(results)
        )
        return f"{self.text}__attribute__((noinline)) static void run{self.seed}(void) {{ {steps}{printed} }}\n"


def program(seeds, cxx):
    calls = "".join(f"run{seed}();" for seed in seeds)
    check = 'int before = alive; CALLS printf("%d\\n", alive - before);' if cxx else "CALLS"
    code = "".join(Generator(seed, cxx).code() for seed in seeds)
    return f"{PROLOGUE}{code}int main(void) {{ {check.replace('CALLS', calls)} }}\n"


def kernel(seeds, cxx):
    """The same as k(out), which stores each number that the program prints after its label."""
    start = PROLOGUE.replace("alive++;", "").replace("alive -= self == this;", "")
    code = "".join(Generator(seed, cxx).code() for seed in seeds)
    calls = "".join(f"run{seed}();" for seed in seeds)
    return f"""{start}static Word *cursor;
        __attribute__((noinline)) static void keep(const char *label, ...) {{
          va_list list; va_start(list, label); *cursor++ = va_arg(list, Word); va_end(list); }}
        #undef printf
        #define printf keep
        {code}{'extern "C"' * cxx} __attribute__((nvptx_kernel)) void k(Word *out) {{ cursor = out; {calls} }}"""
