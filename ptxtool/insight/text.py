"""Reports and changes, as tables for people."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ptxtool.insight.report import FIGURES, Row

_FORMATS = {
    "bitcode": "LLVM bitcode",
    "ll": "LLVM IR",
    "ptx": "PTX",
    "ltoir": "NVIDIA's LTO IR",
    "container": "object for several architectures",
    "host": "host file",
}

_WIDEST_NAME = 48  # a longer one has a line to itself


def report_lines(report: Row) -> Iterator[str]:
    yield f"{report['file']}: {_format(report['format'])}"
    if not report["images"]:
        yield "no device code"
        return
    yield f"architectures: {', '.join(report['architectures']) or 'any'}"
    yield f"debug information: {_value('debug', report['debug'])}"
    if report["driver"]:
        yield f"oldest driver: {report['driver']}"
    if len(report["images"]) > 1 or report["format"] in ("archive", "host"):
        yield ""
        yield from _table(
            ("image", "bytes", "debug", "driver"), [*map(_image_row, report["images"])], 2
        )
    if not report["kernels"]:
        yield from ("", "no kernels")
    for title, group in groupby(report["kernels"], _title):
        kernels = list(group)
        yield ""
        if all(kernel["registers"] is None for kernel in kernels):
            yield f"{title}: kernels, whose figures are unknown"
            yield from (f"  {kernel['demangled']}" for kernel in kernels)
        else:
            yield from _table((title, *FIGURES, ""), [*map(_kernel_row, kernels)], len(FIGURES))
        for kernel in (each for each in kernels if each["stack_read_at"]):
            yield f"note: {kernel['demangled']} keeps an array or structure on the stack"
            yield from (f"  {place}: read here" for place in kernel["stack_read_at"])


def change_lines(before: Row, after: Row, changes: Sequence[Row]) -> Iterator[str]:
    yield f"{before['file']} -> {after['file']}"
    changed = 0
    for (name, arch), group in groupby(changes, lambda c: (c["demangled"], c["architecture"])):
        if not name:
            yield from map(_change, group)
            continue
        changed += 1
        yield from ("", f"{name} on {arch}" if arch else name)
        yield from (f"  {_change(change)}" for change in group)
    if not changed:
        measured = any(kernel["registers"] is not None for kernel in after["kernels"])
        yield "no kernel's figures changed" if measured else "no kernel was added or removed"


def _change(change: Row) -> str:
    what, before, after = change["what"], change["before"], change["after"]
    if what == "present":
        return "added" if after else "removed"
    text = f"{what}: {_value(what, before)} -> {_value(what, after)}"
    return f"{text} ({after - before:+})" if type(before) is type(after) is int else text


def _value(what: str, value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value) or "any"
    return "unknown" if value is None else format(value, ".0%" if what == "occupancy" else "")


def _format(name: str) -> str:
    return _FORMATS.get(name, name)


def _title(row: Row) -> str:
    return " ".join(filter(None, [row["member"], row["architecture"], _format(row["form"])]))


def _image_row(image: Row) -> Sequence[str]:
    return (
        f"  {_title(image)}",
        str(image["size"]),
        _value("debug", image["debug"]),
        image["driver"] or "",
    )


def _kernel_row(kernel: Row) -> Sequence[str]:
    note = f"at {kernel['threads']} threads" if kernel["threads"] else ""
    note += f", limited by {kernel['limited_by']}" if kernel["limited_by"] else ""
    note += f"; set the stack to {kernel['stack_to_set']}" if kernel["stack_to_set"] else ""
    return f"  {kernel['demangled']}", *(_value(f, kernel[f]) for f in FIGURES), note


def _table(header: Sequence[str], rows: list[Sequence[str]], numbers: int) -> Iterator[str]:
    """Each row is a name, `numbers` figures, and a last word."""
    rows = [header, *rows]
    first = max((len(row[0]) for row in rows if len(row[0]) <= _WIDEST_NAME), default=0)
    widths = [max(len(row[column]) for row in rows) for column in range(1, numbers + 1)]
    for name, *figures, last in rows:
        if len(name) > first:
            yield name
            name = ""
        yield "  ".join(
            [name.ljust(first), *map(str.rjust, figures, widths, strict=False), last]
        ).rstrip()
