"""Build what users build, with PyPTX and with nvcc and stock clang, and print a table.

Each time is a median of runs that take turns, and stands beside the fastest peer's. The
library build needs clang 22, and CUTLASS needs the nvidia-cutlass wheel.
"""

import argparse
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import builds
import cuda_sources
import library_sources
from builds import Build
from commands import Outcome

Row = tuple[str, str, str, str]
PROJECTS = {
    "program": (cuda_sources.application, builds.of_application),
    "Thrust": (cuda_sources.thrust, builds.of_application),
    "templates": (cuda_sources.templates, builds.of_module),
    "CUB": (cuda_sources.cub, builds.of_module),
    "CUTLASS": (cuda_sources.cutlass, builds.of_module),
    "library": (library_sources.library, builds.of_library),
}
# Each prints what the one before it does not.
STREAMS = ('count << " words"', "count * 1.5 << std::endl", "std::string(*words) << sizeof count")


def first(build: Build, run: int) -> None:
    shutil.rmtree(build.cache, ignore_errors=True)
    build.run("ninja", "-t", "clean")


def clean(build: Build, run: int) -> None:
    """Only the precompiled headers stay, which any project with the same flags leaves behind."""
    shutil.rmtree(build.cache / "links", ignore_errors=True)
    build.run("ninja", "-t", "clean")


def edit(build: Build, run: int) -> None:
    _change(build, cuda_sources.EDITED, f"{cuda_sources.EDITED} + {run + 1}")


def insert(build: Build, run: int) -> None:
    _change(build, "", "// a comment\n")


def _change(build: Build, old: str, new: str) -> None:
    paths = (build.folder / name for name in build.sources)
    path = next(each for each in paths if cuda_sources.EDITED in each.read_text())
    path.write_text(path.read_text().replace(old, new, 1))


STEPS: dict[str, Callable[[Build, int], None]] = {
    "first build on a machine": first,
    "clean build": clean,
    "one kernel edited": edit,
    "a line inserted": insert,
}


def _row(work: str, own: float, peer: float, name: str, form: str) -> Row:
    return (
        work,
        form.format(own),
        f"{form.format(peer)}, {name}",
        f"{own / peer:.2f}" if peer else "",
    )


def rows_of_builds(made: list[Build], runs: int) -> Iterator[Row]:
    for step, prepare in STEPS.items():
        outcomes: list[list[Outcome]] = [[] for _ in made]
        for run in range(runs):
            for build, own in zip(made, outcomes, strict=True):
                prepare(build, run)
                own.append(build.make())
        seconds = [statistics.median(each.seconds for each in own) for own in outcomes]
        peer = min(range(1, len(made)), key=seconds.__getitem__)
        yield _row(step, seconds[0], seconds[peer], made[peer].name, "{:.2f} s")
        if prepare is first:
            first(made[0], 0)
            peaks = made[0].peak_megabytes(), max(each.megabytes for each in outcomes[peer])
            memory = _row("peak memory", *peaks, made[peer].name, "{:.0f} MB")
            made[0].run("ptxtool", "link", "--help")  # a helper, as a first build leaves one
    yield memory
    theirs = made[1].code()
    for figure, own_figure in made[0].code().items():
        yield _row(figure, own_figure, theirs[figure], made[1].name, "{}")


def rows_of_streams(root: Path, runs: int) -> Iterator[Row]:
    """From the source to a program. The first one builds our libraries too."""
    text = "#include <iostream>\n#include <string>\nint main(int count, char **words) {{ std::cout << {}; }}"
    build = Build(root / "PyPTX", {f"{n}.cpp": text.format(each) for n, each in enumerate(STREAMS)})

    def ours(source: str) -> float:
        compiled = build.run("ptxtool", "compile", source, "-o", "main.o")
        return compiled.seconds + build.run("ptxtool", "link", "main.o", "-o", "main").seconds

    times = []
    for _ in range(runs):
        shutil.rmtree(build.cache, ignore_errors=True)
        times.append([(ours(s), build.run("g++", "-O2", s).seconds) for s in build.sources])
    for work, pairs in zip(("first", "second", "third"), zip(*times, strict=True), strict=True):
        own, peer = map(statistics.median, zip(*pairs, strict=True))
        yield _row(f"{work} program", own, peer, "g++ -O2", "{:.2f} s")


def main() -> None:
    names = [*PROJECTS, "iostream"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=names, action="append")
    parser.add_argument("--scale", type=int, default=1, help="times as many kernels or programs")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print("| work | PyPTX | peer | ratio |\n|---|---|---|---|")
    for name in args.only or names:
        with tempfile.TemporaryDirectory() as root:
            if name in PROJECTS:
                sources, make_builds = PROJECTS[name]
                rows = rows_of_builds(make_builds(Path(root), sources(args.scale)), args.runs)
            else:
                rows = rows_of_streams(Path(root), args.runs)
            for row in rows:
                print(f"| {name}: {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
