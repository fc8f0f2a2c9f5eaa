"""`always_inline` functions of an `extern template`, or C's `extern inline`. No object has to
define them, so they are inlined before symbols are resolved, in any build type."""

from ptxtool.ir import llvm
from ptxtool.ir.module import IrModule


def repair(module: IrModule) -> None:
    borrowed = (each for each in module.functions() if each.linkage == "available_externally")
    if any(module.attributes_of(each).has("alwaysinline") for each in borrowed):
        llvm.transform(module, "always_inliner")
