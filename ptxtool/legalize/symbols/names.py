"""Names that PTX cannot spell, that it reserves, or that the back end makes up itself."""

import re
from typing import TYPE_CHECKING

lazy from ptxtool.formats.ptx.statements import renamer

if TYPE_CHECKING:  # a cached link imports this, and not LLVM
    from ptxtool.legalize.setting import Setting

_IDENTIFIER = re.compile(r"[A-Za-z][\w$]*|[_$][\w$]+", re.ASCII)
_RESERVED = re.compile(
    r"A7|WARP_SZ|function_name|inlined_at|__U[DF]T(_\w+)?|__cuda_(sm\d|reduxsync|syscall)\w*"
    r"|.*\$(host|ahead)"  # our own markers
    r"|malloc|free|vprintf|vfprintf|__assertfail|__profile"  # ptxas takes these for the driver's
)
_GENERATED = re.compile(
    r"(param|retval|func_retval|prototype_|__local_depot|.+_param_)\d+|.+_vararg|\$L_.*"
)
DISGUISE = "$host"


def can_spell(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name)) and not _RESERVED.fullmatch(name)


def is_safe(name: str) -> bool:
    return can_spell(name) and not _GENERATED.fullmatch(name)


def parameter_of(name: str) -> str:
    """The function that would have a parameter of this name."""
    match = re.fullmatch(r"(.+)_param_\d+", name)
    return match[1] if match else ""


def respelt(name: str, tag: str) -> str:
    """A safe name that shows the old one."""
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    needs_prefix = _GENERATED.fullmatch(plain) or not plain[:1].strip("0123456789")
    return f"{'_' * bool(needs_prefix)}{plain}${tag}"


def inside_llvm(name: str) -> str:
    """A name that the host needs stays, even if the back end makes up the same one. It is
    disguised until the PTX is written, and then the back end's gives way."""
    return name + DISGUISE if _GENERATED.fullmatch(name) else name


def repair_ptx(ptx: str, setting: Setting) -> str:
    disguised = [name.removesuffix(DISGUISE) for name in setting.symbols if name.endswith(DISGUISE)]
    swaps = {name: f"{name}$ptx" for name in disguised}
    return renamer(swaps | {inside_llvm(name): name for name in disguised})(ptx)
