"""What changed between the reports of two builds."""

from collections import Counter
from collections.abc import Iterator

from ptxtool.insight.report import FIGURES, Row


def changes(before: Row, after: Row) -> list[Row]:
    # Two builds for one architecture each are compared even if it is not the same one.
    across = all(len(report["architectures"]) <= 1 for report in (before, after))
    old, new = _by_identity(before, across), _by_identity(after, across)
    found = [
        _change(None, what, before[what], after[what])
        for what in ("architectures", "debug")
        if before[what] != after[what]
    ]
    for key in {**new, **old}:
        found += _of_kernel(old.get(key), new.get(key))
    return found


def _by_identity(report: Row, across: bool) -> dict[object, Row]:
    seen: Counter[object] = Counter()  # an archive may hold several kernels of one name
    kernels: dict[object, Row] = {}
    for kernel in report["kernels"]:
        key = kernel["name"], across or kernel["architecture"]
        seen[key] += 1
        kernels[key, seen[key]] = kernel
    return kernels


def _of_kernel(old: Row | None, new: Row | None) -> Iterator[Row]:
    if not old or not new:
        yield _change(old or new, "present", bool(old), bool(new))
        return
    for figure in FIGURES:
        if old[figure] != new[figure]:
            yield _change(new, figure, old[figure], new[figure])


def _change(kernel: Row | None, what: str, before: object, after: object) -> Row:
    identity = {key: kernel and kernel[key] for key in ("name", "demangled", "architecture")}
    return {**identity, "what": what, "before": before, "after": after}
