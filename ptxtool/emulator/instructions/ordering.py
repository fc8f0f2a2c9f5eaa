"""Fences, and what an access's modifiers say about its scope and its place in the memory order."""

from ptxtool.emulator.abi import Effect, Strength
from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.translate.operation import Operation

# A core runs one thread at a time, so only the race checker has a use for these.
ORDERS = "weak relaxed acquire release acq_rel sc volatile mmio cta cluster gpu sys"
_STRONG = {"volatile", "relaxed", "acquire", "release", "mmio", "cv"}
_PROXIES = "proxy alias async async::generic global shared::cta shared::cluster mbarrier_init"
_RESTRICTIONS = "sync_restrict::shared::cta sync_restrict::shared::cluster"


def is_strong(op: Operation) -> bool:
    return not _STRONG.isdisjoint(op.modifiers)


def scope_of(op: Operation) -> Strength:
    """Without clusters, a cluster is a block."""
    return Strength.BLOCK if op.has("cta") or op.has("cluster") else Strength.DEVICE


def effects_of(op: Operation) -> int:
    both = op.has("acq_rel") or op.has("sc")
    acquires, releases = both or op.has("acquire"), both or op.has("release")
    return Effect.ACQUIRES * acquires | Effect.RELEASES * releases


@rule("membar", "", "cta gl sys")
@rule("fence", "", ORDERS)
def _fence(op: Operation) -> None:
    if op.frame.linkage.checks_races:
        effects = effects_of(op) or Effect.ACQUIRES | Effect.RELEASES
        op.call("fence", f"i64 {scope_of(op)}", f"i64 {effects}")


@rule("fence membar", "", f"{ORDERS} {_PROXIES} {_RESTRICTIONS}")  # all proxies are one here
@rule("griddepcontrol", "", "launch_dependents wait")  # grids never overlap
def _without_effect(op: Operation) -> None:
    pass
