"""Our flags keep clang from optimising, so that repairs see what it wrote. Then it is our turn."""

from ptxtool.ir import llvm
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import seal
from ptxtool.legalize.marks import AS_WRITTEN, OBJECTS_IN_PLACE
from ptxtool.legalize.symbols import openmp
from ptxtool.prepare.summary import REMARK_OPTIONS
from ptxtool.tune import options
from ptxtool.workers.pool import printed_so_far


def take_marks(module: IrModule) -> bool:
    """True if clang left the optimising to us."""
    groups = module.attributes
    marked = [group for group, words in groups.items() if words.has(AS_WRITTEN, OBJECTS_IN_PLACE)]
    for group in marked:
        groups[group] = groups[group].without(AS_WRITTEN, OBJECTS_IN_PLACE)
    # OpenMP's optimiser has to see its runtime, which only the link brings.
    return bool(marked) and not _is_debug_build(module) and not openmp.flags(module)


def _is_debug_build(module: IrModule) -> bool:
    """At -O0, every function that may not be inlined says so."""
    attributes = [module.attributes_of(each) for each in module.functions()]
    is_decided = all(each.has("noinline", "alwaysinline") for each in attributes)
    return is_decided and any(each.has("optnone") for each in attributes)


def simplify(text: str, *, remarks: bool, modest: bool = False) -> tuple[str, str]:
    """Enough for dead calls to go, and for sizes to mean something. Gives the remarks too."""
    llvm.set_options(options.FROM_THE_START)
    llvm.set_options([*REMARK_OPTIONS * remarks, *llvm.inlining_options(modest=modest)])
    native, printed = llvm.parse(text), len(printed_so_far())
    llvm.optimize(native, llvm.machine(speed_level=1), 1, unroll=False, modest=modest)
    return seal(str(native)), printed_so_far()[printed:]
