"""When one kernel's shape says that it is over 10% slower than another's."""

from judge.shape import Shape

_FEW_WARPS = 36  # with more, no measured kernel was slow for want of them


def faults(ours: Shape, peers: Shape) -> dict[str, str]:
    """Each kind of fault, with our figure and the peer's."""
    is_worse = {
        "stack_share": ours.stack_share > (2 * peers.stack_share + 0.01) * bool(peers.stack_share),
        "loads_in_flight": ours.loads_in_a_loop
        and 2.5 * ours.loads_in_flight <= peers.loads_in_flight,
        "access_width": ours.access_width < 0.75 * peers.access_width,
        "overhead": ours.overhead > 1.25 * peers.overhead and not ours.is_bound_by_memory,
        "warps": ours.warps <= min(0.75 * peers.warps, _FEW_WARPS),
    }
    return {
        kind: f"{getattr(ours, kind):.3g} against {getattr(peers, kind):.3g}"
        for kind, worse in is_worse.items()
        if worse
    }
