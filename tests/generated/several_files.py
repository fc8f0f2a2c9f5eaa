"""Random programs of several files, which see each other's addresses, statics and classes."""

import random

FILES = 3
# Names that PTX, or the back end, has other uses for.
STATICS = ["mul", "ret", "call", "bra", "add", "generic", "debug", "param0", "trap", "ld", "count"]
HEADER = """#include <stdio.h>
#include <typeinfo>
typedef unsigned long Word;
struct Shape { virtual Word area(Word) const = 0; virtual const char *name() const { static const char text[] = "shape"; return text; } };
struct Seen { const void *address; Word number; };
template <int N> struct Tally { static Word total; static const int steps[3]; };
template <int N> Word Tally<N>::total = N;
template <int N> const int Tally<N>::steps[3] = {N, 2 * N, 3 * N};
template <int N> struct Square : Shape { Word area(Word x) const override { return x * N; } };
extern volatile Word salt;
"""


def _providers(draw, seed, n, own):
    """Ways to define something with an address, and to name it and a number that depends on it."""
    tag, small = f"{seed}_{n}", 3 * seed + draw.randrange(3)
    return [
        (
            f'static const char *const text{tag} = "text {tag}";',
            f"text{tag} + salt",
            f"text{tag}[salt]",
        ),
        (
            f"static const short table{tag}[] = {{{n}, 7, 9}};",
            f"&table{tag}[salt]",
            f"table{tag}[2 * salt]",
        ),
        (
            f'static const char *const list{tag}[] = {{"a{tag}", "b{tag}"}};',
            f"list{tag}[1]",
            f"*list{tag}[salt]",
        ),
        (
            f"static Word small{tag}(Word x) {{ return x + {n}; }}",
            f"(void *)small{tag}",
            f"small{tag}(salt)",
        ),
        ("", f"&Tally<{small}>::total", f"Tally<{small}>::total += {n}"),
        ("", f"Tally<{small}>::steps + salt", f"Tally<{small}>::steps[salt]"),
        ("", f"&counter{seed}()", f"++counter{seed}()"),
        ("", f"(void *)counter{seed}", f"counter{seed}()"),
        (
            "",
            f"&typeid(Square<{small}>)",
            f"typeid(*shape{seed}_{n % FILES}()) == typeid(Square<{small}>)",
        ),
        ("", f"shape{seed}_{n % FILES}()->name()", f"shape{seed}_{(n + 1) % FILES}()->area({n})"),
        ("", f"dynamic_cast<const Square<{small}> *>(shape{seed}_{n % FILES}())", "0"),
        ("", f"&{own}", f"{own}[salt] += {n}"),
    ]


def _one(seed, files):
    """Adds to the files, and gives the code that prints what it sees."""
    draw, seen = random.Random(seed), []
    files["shared.h"] += (
        f"inline Word &counter{seed}() {{ static Word count = {seed}; return count; }}\n"
    )
    for file in range(FILES):
        kind = f"Square<{3 * seed + draw.randrange(3)}>"
        files["shared.h"] += f"const Shape *shape{seed}_{file}();\n"
        files[f"{file}.cpp"] += (
            f"const Shape *shape{seed}_{file}() {{ static const {kind} it; return &it; }}\n"
        )
    for n in range(10):
        file = f"{draw.randrange(FILES)}.cpp"
        definition, address, number = draw.choice(_providers(draw, seed, n, draw.choice(STATICS)))
        files[file] += f"{definition}\n"
        for copy in "ab":  # each may be in a partition of its own
            name, apart = f"see{seed}_{n}{copy}", "__attribute__((noinline))" * draw.randrange(2)
            files["shared.h"] += f"Seen {name}();\n"
            files[file] += f"{apart} Seen {name}() {{ return {{{address}, Word({number})}}; }}\n"
            seen.append(f"{name}()")
    return f"{{ Seen seen[] = {{{', '.join(seen)}}}; show({seed}, seen, {len(seen)}); }}"


def program(seeds):
    statics = "".join(f'extern "C" {{ static Word {name}[2]; }}\n' for name in STATICS)
    files = {"shared.h": HEADER} | {
        f"{n}.cpp": f'#include "shared.h"\n{statics}' for n in range(FILES)
    }
    runs = [
        f"__attribute__((noinline)) static void run{seed}() {_one(seed, files)}\n" for seed in seeds
    ]
    files["main.cpp"] = f"""#include "shared.h"
        volatile Word salt = 1;
        static void show(int seed, const Seen *seen, int count) {{
          for (int i = 0, first; i < count; i++) {{
            for (first = 0; seen[first].address != seen[i].address;) first++;
            printf("%d.%d is %d, with %lu\\n", seed, i, first, seen[i].number);
          }}
        }}
        {"".join(runs)}int main() {{ {"".join(f"run{seed}();" for seed in seeds)} }}"""
    return files
