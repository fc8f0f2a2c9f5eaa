"""One partition, in a worker: merge, optimise, legalise, emit PTX, assemble."""

from pathlib import Path

from ptxtool.ir import llvm
from ptxtool.ir.module import Module
from ptxtool.ir.syntax import unquote
from ptxtool.legalize import (
    constructors,
    cycles,
    debug_info,
    initializers,
    names,
    passes,
    reflection,
)
from ptxtool.link.compile.cut import cut
from ptxtool.link.parallel.timeline import in_worker
from ptxtool.link.parallel.workers import printed_so_far
from ptxtool.link.split.partitions import INTERNAL
from ptxtool.link.split.settled import CLEAN_UP
from ptxtool.link.split.tasks import PTX_ONLY, Compiled, Recipe, Task
from ptxtool.toolkit import nvidia

_OPTIONS = (
    "-expand-fp-convert-bits=64",  # wider conversions would call a library that does not exist
    "-disable-auto-upgrade-debug-info",  # it verifies the module, which the scan has done
)


def compile_partition(task: Task) -> Compiled:
    recipe = task.recipe
    if recipe.is_ptx:
        whole = task.texts[0].decode()
        result = Compiled(debug_info.ptx_with_lines_only(whole))
        # Its DWARF cannot be merged with other PTX, but the cubin can have it.
        to_assemble = whole if recipe.policy.debug_info == "full" else result.ptx
    else:
        result = _to_ptx(task)
        to_assemble = result.ptx
    _save(task, "ptx", result.ptx)
    if result.failed or recipe.assembly == PTX_ONLY:
        return result
    with in_worker.span("ptxas"):
        cubin, log = nvidia.ptxas(
            task.toolkit,
            to_assemble,
            recipe.arch,
            recipe.policy,
            recipe.assembly,
            recipe.ptxas_options,
        )
    if cubin and task.save_as:
        Path(f"{task.save_as}.cubin").write_bytes(cubin)
    return result._replace(cubin=cubin or b"", ptxas_log=log, failed=cubin is None)


def _to_ptx(task: Task) -> Compiled:
    recipe, policy = task.recipe, task.recipe.policy
    llvm.set_options([*_OPTIONS, *recipe.llvm_options])
    target = llvm.machine(str(recipe.arch), task.toolkit.ptx_version, policy.speed_level)
    with in_worker.span("merge"):
        pieces = zip(task.texts, recipe.slices, strict=True)
        modules = [cut(text, piece, policy.debug_info) for text, piece in pieces]
        if recipe.settled:
            _mark_for_inlining(modules, _names(recipe, INTERNAL))
        native = llvm.merge(modules)
    _save(task, "merged.ll", native)
    with in_worker.span("optimise"):
        if recipe.constructors:
            native, left = constructors.evaluate(llvm.text_of(native), recipe.constructors, target)
            if left:
                return Compiled("", failed=True, unevaluated=left)
        llvm.internalize(native, _names(recipe, INTERNAL))
        _optimize(native, target, recipe, modules)
    with in_worker.span("legalise"):
        native = _legalize(native, target, recipe)
    _save(task, "final.ll", native)
    with in_worker.span("emit PTX"):
        ptx = cycles.repair_ptx(initializers.repair_ptx(llvm.emit(native, target)))
        mentioned = {b.name for piece in recipe.slices for b in piece.bindings.values() if b}
        ptx = names.repair_ptx(ptx, mentioned | _names(recipe))
    return Compiled(ptx, llvm_log=printed_so_far())


def _names(recipe: Recipe, role: str | None = None) -> set[str]:
    return {
        final
        for piece in recipe.slices
        for name, final in piece.names.items()
        if role in (None, piece.roles[name])
    }


def _mark_for_inlining(modules: list[Module], names: set[str]) -> None:
    for module in modules:
        for function in module.functions():
            if unquote(function.name) in names:
                function.text = function.text.replace(
                    "unnamed_addr", "unnamed_addr alwaysinline", 1
                )


def _optimize(
    native: llvm.Native, target: llvm.Machine, recipe: Recipe, modules: list[Module]
) -> None:
    if recipe.settled:
        llvm.run_passes(native, *CLEAN_UP, target=target)
        return
    unroll = recipe.policy.optimization != "size"
    llvm.optimize(native, target, recipe.policy.speed_level, unroll=unroll)
    if not recipe.policy.speed_level:
        asks = any(name in module.globals for module in modules for name in reflection.QUERIES)
        folding = reflection.FOLDING_PASSES if asks else ()
        llvm.run_passes(native, *folding, "global_dead_code_eliminate", target=target)


def _legalize(native: llvm.Native, target: llvm.Machine, recipe: Recipe) -> llvm.Native:
    module = llvm.text_of(native)
    changed = passes.finish(module, recipe.arch)
    if recipe.policy.debug_info == "full":
        debug_info.describe_as_emitted(module)
    elif not changed:
        return native
    native = llvm.parse(module)
    llvm.run_passes(native, "always_inliner", target=target)
    return native


def _save(task: Task, suffix: str, contents: object) -> None:
    if task.save_as:
        Path(f"{task.save_as}.{suffix}").write_text(str(contents), encoding="utf-8")
