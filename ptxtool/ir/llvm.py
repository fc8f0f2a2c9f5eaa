"""llvmlite. LLVM ends the process when it meets an error, so only workers call these."""

import contextlib
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import llvmlite.binding as binding

from ptxtool.ir.globals import is_intrinsic
from ptxtool.ir.layout import Extent
from ptxtool.ir.module import HEADER, IrModule
from ptxtool.ir.syntax import NAME, seal
from ptxtool.ir.values import Attributes
from ptxtool.target.arch import TRIPLE

Native = Any  # a module inside LLVM
Machine = Any  # LLVM's description of one GPU

_INLINING, _INLINING_WITH_HINT, _TARGETS_FACTOR = 250, 325, 11  # LLVM's own
_TRUSTING = "-disable-auto-upgrade-debug-info"

# Here, so that it is done once, before workers are forked.
binding.initialize_all_targets()
binding.initialize_all_asmprinters()


def set_options(options: Iterable[str]) -> None:
    for option in options:
        binding.set_option("ptxtool", option)


def read(data: bytes | str, only: Collection[str] = ()) -> Native:
    """Parse and verify bitcode or text from outside, or some of it; raises RuntimeError."""
    parse = binding.parse_bitcode if isinstance(data, bytes) else binding.parse_assembly
    set_options([f"{_TRUSTING}=false"])
    module = parse(data, binding.create_context())
    module.name = "input"
    if only:
        _keep_only(module, only)
    module.verify()
    return module


def parse(module: IrModule | str, context: Any = None) -> Native:
    """Text of our own, whose debug information needs no check."""
    set_options([f"{_TRUSTING}=true"])
    return binding.parse_assembly(str(module), context or binding.create_context())


def text_of(native: Native) -> IrModule:
    return IrModule(seal(str(native)))


def merge(modules: Sequence[IrModule | str]) -> Native:
    context = binding.create_context()

    # Each link walks all that its destination holds, so this links halves, not one by one.
    def merged(some: Sequence[IrModule | str]) -> Native:
        if len(some) == 1:
            return parse(some[0], context)
        first = merged(some[: len(some) // 2])
        first.link_in(merged(some[len(some) // 2 :]))
        return first

    return merged(modules or [IrModule(HEADER)])


def internalize(native: Native, names: Iterable[str]) -> None:
    for name in names:
        for find in (native.get_function, native.get_global_variable):
            with contextlib.suppress(NameError):
                find(name).linkage = "internal"


def _keep_only(native: Native, names: Collection[str]) -> None:
    """Those functions, and private copies of what they use."""
    for item in (*native.functions, *native.global_variables):
        if not (item.is_declaration or item.name in names or is_intrinsic(item.name)):
            item.linkage = "internal"
    run_passes(native, "global_dead_code_eliminate")


def extents(data_layout: str, types: Iterable[str]) -> dict[str, Extent]:
    target, found = binding.create_target_data(data_layout), {}
    for each in types:
        probe = parse(f"@probe = external global {each}")
        own = probe.get_global_variable("probe").global_value_type
        found[each] = Extent(target.get_abi_size(own), target.get_abi_alignment(own))
    return found


def unknown_intrinsics(module: IrModule) -> list[str]:
    """Any function may have a name that starts with `llvm.`, and only LLVM's printer tells."""
    named = [f for f in module.functions(declared_too=True) if is_intrinsic(f.name)]
    declared = "\n".join(
        f"declare {module.layout.literal(str(f.signature._replace(suffix=Attributes())))}"
        for f in named
    )
    return (
        re.findall(rf"; Unknown intrinsic\n.*?@({NAME})\(", str(parse(declared))) if named else []
    )


def machine(arch: str = "", ptx_version: int = 0, speed_level: int = 0) -> Machine:
    target = binding.Target.from_triple(TRIPLE).create_target_machine(
        cpu=arch, features=f"+ptx{ptx_version}" if ptx_version else "", opt=speed_level
    )
    target.set_asm_verbosity(False)
    return target


def _builder(target: Machine, speed_level: int, unroll: bool = True, modest: bool = False) -> Any:
    tuning = binding.create_pipeline_tuning_options(speed_level)
    tuning.loop_unrolling = unroll
    tuning.loop_vectorization = False  # it packs bytes that are not aligned, on the stack too
    tuning.slp_vectorization = speed_level > 1  # as clang does; it pairs half-precision work
    if modest:
        tuning.inlining_threshold = _INLINING // _TARGETS_FACTOR
    return binding.create_pass_builder(target, tuning)


def inlining_options(*, modest: bool) -> list[str]:
    """This target inlines 11 times as much as a CPU's. That suits a kernel, but it makes an
    interpreter several times as large and as slow to link. `modest` is a CPU's measure."""
    return [f"-inlinehint-threshold={_INLINING_WITH_HINT // (_TARGETS_FACTOR if modest else 1)}"]


def optimize(
    native: Native, target: Machine, speed_level: int, *, unroll: bool = True, modest: bool = False
) -> None:
    """`modest` goes with `inlining_options`."""
    builder = _builder(target, speed_level, unroll, modest)
    builder.getModulePassManager().run(native, builder)


def run_passes(native: Native, *names: str, target: Machine = None) -> None:
    manager = binding.create_new_module_pass_manager()
    for name in names:
        getattr(manager, f"add_{name}_pass")()
    manager.run(native, _builder(target or machine(), 0))


def transform(module: IrModule, *names: str, target: Machine = None) -> None:
    """Run passes on our own form of a module."""
    native = parse(module)
    run_passes(native, *names, target=target)
    module.load(seal(str(native)))


def emit(native: Native, target: Machine) -> str:
    return str(target.emit_assembly(native))
