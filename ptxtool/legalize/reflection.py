"""`__nvvm_reflect`: questions about the target that the link answers."""

import re

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import GLOBAL

QUERIES = ("__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect")
# The passes that carry an answer through a variable to its branch, for unoptimised links.
FOLDING_PASSES = ("sroa", "sccp", "simplify_cfg")

_QUERY = re.compile(r"(?:tail )?call [^@\n]*@(?:__nvvm_reflect\w*|llvm\.nvvm\.reflect)\(.*\).*")


def flushes_denormals(module: Module) -> bool:
    return '!"nvvm-reflect-ftz", i32 1}' in module.metadata


def options(flush_denormals: bool) -> list[str]:
    # An unanswered question counts as 0, which would make libdevice's sqrtf an approximation.
    answers = {"__CUDA_PREC_SQRT": 1, "__CUDA_PREC_DIV": 1, "__CUDA_FTZ": int(flush_denormals)}
    return [f"-nvvm-reflect-add={name}={value}" for name, value in answers.items()]


def asks(text: str) -> bool:
    return any(f"@{name}(" in text for name in QUERIES)


def repair(module: Module) -> None:
    """Inputs may disagree about flushing denormals, so one that says gets its own answer now."""
    has_own_answer = '!"nvvm-reflect-ftz"' in module.metadata

    def answer(query: re.Match[str]) -> str:
        strings = [module.globals[name].text for name in GLOBAL.findall(query[0])[1:]]
        about_denormals = any('c"__CUDA_FTZ\\00"' in text for text in strings)
        return f"add i32 0, {int(flushes_denormals(module))}" if about_denormals else query[0]

    for function in module.functions("reflect"):
        if asks(function.text):
            if has_own_answer:
                function.text = _QUERY.sub(answer, function.text)
            if "optnone" in (attributes := module.attributes_of(function).split(" ")):
                module.set_attributes(function, " ".join(a for a in attributes if a != "optnone"))
