"""One partition, in a worker: merge, optimise, legalise, emit PTX, assemble."""

from functools import partial
from pathlib import Path

from ptxtool.formats.ptx.merge import with_lines_only
from ptxtool.ir import llvm
from ptxtool.ir.syntax import spell
from ptxtool.legalize import passes
from ptxtool.legalize.setting import Setting
from ptxtool.legalize.symbols.constructors import Unevaluated
from ptxtool.link.codegen.cut import cut
from ptxtool.link.split.partitions import INTERNAL
from ptxtool.link.split.tasks import PTX_ONLY, Compiled, Recipe, Task
from ptxtool.target.drivers import ptx_version, with_ptx_version
from ptxtool.toolkit import nvidia
from ptxtool.toolkit.oldest_ptx import at_oldest_version
from ptxtool.tune import passes as tuning
from ptxtool.workers.pool import printed_so_far
from ptxtool.workers.timeline import in_worker


def compile_partition(task: Task) -> Compiled:
    recipe = task.recipe
    if recipe.ptx_digest:
        whole = task.texts[0].decode()
        result = Compiled(with_lines_only(whole))
        # Its DWARF cannot be merged with other PTX, but the cubin can have it.
        to_assemble = whole if recipe.policy.debug_info == "full" else result.ptx
    else:
        result = _to_ptx(task)
        to_assemble = result.ptx
    if result.failed:
        return result
    with in_worker.span("ptxas"):
        accepted, (cubin, log) = at_oldest_version(to_assemble, recipe.arch, partial(_ptxas, task))
    result = result._replace(ptx=with_ptx_version(result.ptx, ptx_version(accepted)))
    _save(task, "ptx", result.ptx)
    if recipe.assembly == PTX_ONLY:
        return result
    if cubin and task.save_as:
        Path(f"{task.save_as}.cubin").write_bytes(task.stand_ins.real_cubin(cubin))
    return result._replace(cubin=cubin or b"", ptxas_log=log, failed=cubin is None)


def _ptxas(task: Task, ptx: str) -> nvidia.Output:
    recipe = task.recipe
    given = task.toolkit, ptx, recipe.arch, recipe.policy
    if recipe.assembly == PTX_ONLY:
        return nvidia.check(*given)
    return nvidia.ptxas(*given, recipe.assembly, recipe.ptxas_options)


def _to_ptx(task: Task) -> Compiled:
    recipe, setting = task.recipe, _setting(task)
    llvm.set_options(
        [*passes.OPTIONS, *llvm.inlining_options(modest=recipe.is_modest), *recipe.llvm_options]
    )
    target, is_tuned = setting.machine(), recipe.policy.is_for_speed and not recipe.is_modest
    with in_worker.span("merge"):
        lines = iter(recipe.lines)
        modules = [cut(*pair, lines) for pair in zip(task.texts, recipe.slices, strict=True)]
        for module in modules:
            passes.on_partition(passes.BOUND, module, setting)
            tuning.run(tuning.BOUND * is_tuned, module)
        native = llvm.merge(modules)
    _save(task, "merged.ll", native)
    with in_worker.span("optimise"):
        if recipe.constructors:
            try:
                native = _after(passes.MERGED, native, setting)
            except Unevaluated as left:
                return Compiled("", failed=True, unevaluated=left.args)
        _optimize(native, target, recipe)
    with in_worker.span("legalise"):
        first = tuning.OPTIMIZED * is_tuned
        if (repaired := _after(passes.OPTIMIZED, native, setting, first)) is not native:
            names = "always_inliner", *["aggressive_dce"] * is_tuned
            llvm.run_passes(native := repaired, *names, target=target)
    _save(task, "final.ll", native)
    with in_worker.span("emit PTX"):
        ptx = passes.on_ptx(llvm.emit(native, target), setting)
    return Compiled(ptx, llvm_log=printed_so_far())


def _setting(task: Task) -> Setting:
    recipe = task.recipe
    bindings = [each for piece in recipe.slices for each in piece.bindings.values() if each]
    taken = (each.name for piece in recipe.slices for each in piece.taken.values())
    return Setting(
        recipe.arch,
        task.toolkit.ptx_version,
        recipe.policy.speed_level,
        recipe.policy.debug_info,
        recipe.constructors,
        recipe.asks_for_arch,
        miscalled={spell(each.name) for each in bindings if each.adapt_calls},
        symbols={*taken, *(each.name for each in bindings)},
        tables=task.tables,
    )


def _optimize(native: llvm.Native, target: llvm.Machine, recipe: Recipe) -> None:
    taken = (each for piece in recipe.slices for each in piece.taken.values())
    llvm.internalize(native, (each.name for each in taken if each.role == INTERNAL))
    unroll = recipe.policy.optimization != "size"
    llvm.optimize(native, target, recipe.policy.speed_level, unroll=unroll, modest=recipe.is_modest)
    if not recipe.policy.speed_level:
        llvm.run_passes(native, "global_dead_code_eliminate", target=target)


def _after(
    phase: passes.OfAPartition, native: llvm.Native, setting: Setting, first: tuning.Phase = ()
) -> llvm.Native:
    """The same object, if no repair had anything to do."""
    module = llvm.text_of(native)
    before = str(module)
    tuning.run(first, module)
    passes.on_partition(phase, module, setting)
    return native if (after := str(module)) == before else llvm.parse(after)


def _save(task: Task, suffix: str, contents: object) -> None:
    if task.save_as:
        real = task.stand_ins.real_ptx if suffix == "ptx" else task.stand_ins.real_ir
        Path(f"{task.save_as}.{suffix}").write_text(real(str(contents)), encoding="utf-8")
