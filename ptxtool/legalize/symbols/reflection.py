"""`__nvvm_reflect`: questions about the target that the link answers."""

from typing import TYPE_CHECKING

lazy from ptxtool.ir import llvm

if TYPE_CHECKING:  # a cached link imports this, and not LLVM
    from ptxtool.ir.function import Function, Writer
    from ptxtool.ir.instructions import Call
    from ptxtool.ir.module import IrModule
    from ptxtool.legalize.setting import Setting

QUERIES = ("__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect")
_FLUSHING = "nvvm-reflect-ftz"


def flushes_denormals(module: IrModule) -> bool:
    return module.metadata.flag(_FLUSHING) == "1"


def options(flush_denormals: bool) -> list[str]:
    # An unanswered question counts as 0, which would make libdevice's sqrtf an approximation.
    answers = {"__CUDA_PREC_SQRT": 1, "__CUDA_PREC_DIV": 1, "__CUDA_FTZ": int(flush_denormals)}
    return [f"-nvvm-reflect-add={name}={value}" for name, value in answers.items()]


def asks(function: Function) -> bool:
    return any(function.calls(QUERIES))


def questions(module: IrModule) -> set[str]:
    """The strings that are asked. LLVM has to see their text, and nothing sees their address."""
    calls = (call for function in module.functions() for call in function.calls(QUERIES))
    return {name for call in calls for name in call.arguments[0].mentions}


def repair(module: IrModule) -> None:
    """Inputs may disagree about flushing denormals, so one that says gets its own answer now."""
    own_answer = module.metadata.flag(_FLUSHING)

    def answer(query: Call, _: Writer) -> str | None:
        about_denormals = module.constant_string(query.arguments[0]) == b"__CUDA_FTZ\0"
        return f"add i32 0, {own_answer}" if about_denormals else None

    for function in filter(asks, module.functions()):
        if own_answer:
            function.rewrite_calls(answer, QUERIES)
        if module.attributes_of(function).has("optnone"):
            module.edit_attributes(function, lambda old: old.without("optnone"))


def fold(module: IrModule, setting: Setting) -> None:
    """In an unoptimised link, carry each answer through its variable to its branch."""
    if not setting.speed_level and setting.asks_for_arch:
        passes = "sroa", "sccp", "simplify_cfg", "global_dead_code_eliminate"
        llvm.transform(module, *passes, target=setting.machine())
