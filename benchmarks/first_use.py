"""How long a first link waits for the device libraries: it, less the same link with them built."""

import os
import tempfile
import time
from pathlib import Path

from commands import PTXTOOL, run

PROGRAMS = {
    "stdio.c": """#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) { return printf("%a\\n", strtod(words[count - 1], 0)) < 0; }""",
    "containers.cpp": """#include <map>
#include <string>
int main(int count, char **words) { return std::map<std::string, int>{{*words, count}}.empty(); }""",
    "iostream.cpp": """#include <iostream>
int main(int count, char **) { std::cout << count * 1.5 << std::endl; }""",
}


def main() -> None:
    for name, source in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["PTXTOOL_CACHE_DIR"] = f"{scratch}/cache"
            Path(scratch, name).write_text(source)
            run([PTXTOOL, "compile", name, "-o", "main.o"], Path(scratch))
            seconds = []
            for flags in (["--no-cache"], [], []):
                start = time.perf_counter()
                run([PTXTOOL, "link", "main.o", "-o", "main", *flags], Path(scratch))
                seconds.append(time.perf_counter() - start)
        first, uncached, cached = seconds
        print(
            f"{name}: libraries {first - uncached:.1f} s, link {uncached:.1f} s, relink {cached:.1f} s"
        )


if __name__ == "__main__":
    main()
