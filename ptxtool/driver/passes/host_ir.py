"""Give the host's IR the names, linkage and variables that nvcc's host code has."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ptxtool.driver.job import Compile
from ptxtool.driver.passes.clang import identity
from ptxtool.driver.passes.outcome import NeedsNvcc
from ptxtool.inputs.host import OUR_HOOK
from ptxtool.ir.constants import as_instruction
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Data, Global
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import unquote
from ptxtool.ir.types import Type
from ptxtool.legalize.symbols.directives import MANAGED_SECTION
from ptxtool.support.demangle import demangle

_STUB_PREFIX = "__device_stub__"
_STUB = re.compile(rf"(\d*){_STUB_PREFIX}")
_ENTRY = ".offloading.entry."
_IS_MANAGED = 1
_BOOKKEEPING = "llvm.", "__clang_gpu_used_external"
_CONSTANT = r"\b(?:getelementptr[\w ]*|ptrtoint|inttoptr|add|sub|trunc)"
_BY_ADDRESS = re.compile(r" (?:call|invoke) [^@]*@\S*cuda\w*Symbol")


class Adapted(NamedTuple):
    ir: str
    registered: list[str]  # the device's names for what the host registers
    unused: list[str]  # and for the variables that it never names, and so does not register


def adapted(job: Compile, module: IrModule) -> Adapted:
    assert job.host
    if not job.host.compiler.is_clang and any(n.startswith("__kmpc_") for n in module.globals):
        raise NeedsNvcc(f"OpenMP in host code has to be compiled by {job.host.compiler.path}")
    entries = [each for each in module.data() if each.name.lstrip('"').startswith(_ENTRY)]
    subjects = [module.globals[each.variable.mentions[0]] for each in entries]
    _refuse_reads_of_constants(module, subjects, job.host.is_relocatable)
    _reach_managed_through_pointers(module, dict(zip(subjects, entries, strict=True)))
    for subject in subjects:
        if not isinstance(subject, Function):
            subject.text = subject.text.replace(" undef", " zeroinitializer", 1)
        if subject.linkage == "linkonce_odr":  # or two shared libraries would share a kernel
            subject.text = subject.with_linkage("linkonce_odr hidden")
    names = {each: module.globals[each.variable.mentions[1]] for each in entries}
    unused = []
    if not job.host.is_relocatable:
        pairs = () if job.is_for_debugging else zip(entries, subjects, strict=True)
        unused = [entry for entry, subject in pairs if _is_unused(module, entry, subject)]
        _register_at_start(module, entries, subjects, unused)
        for name in names.values():
            _drop_from_string(name)
    spelt = {e: unquote(re.findall(r'c(".*)\\00"', n.text)[0] + '"') for e, n in names.items()}
    ir = _with_nvccs_names(module, str(module))
    if job.host.is_relocatable:
        ir = ir.replace("@__ptxtool_init_module(", f"@{OUR_HOOK}{identity(job)}(")
    return Adapted(ir, [spelt[e] for e in entries if e not in unused], [spelt[e] for e in unused])


def _is_unused(module: IrModule, entry: Global, subject: Global) -> bool:
    if isinstance(subject, Function) or subject.linkage.endswith("_odr"):
        return False
    others = (each for each in module.globals.values() if not each.name.startswith(_BOOKKEEPING))
    return not any(each is not entry and each.position_of(subject.name) for each in others)


def _with_nvccs_names(module: IrModule, ir: str) -> str:
    """A kernel's address on the host is that of a function of the kernel's own name, which is how
    code from nvcc or from a C++ compiler refers to it."""
    if not any(map(_STUB.search, module.globals)):
        return ir
    names = {name: _without_stub(name) for name in module.globals if _STUB.search(name)}
    symbol = re.compile(r'(?<=[@$])"?[\w$.\\]*?__device_stub__[\w$.\\]*"?')
    return symbol.sub(lambda found: names.get(found[0], found[0]), ir)


def _without_stub(name: str) -> str:
    """A mangled name has its length before it, and that may follow other digits."""
    for found in reversed(list(_STUB.finditer(name))):
        digits, rest = found[1], name[found.end() :]
        lengths = (digits[at:] for at in range(len(digits)) if digits[at] != "0")
        for length in (each for each in lengths if 0 < int(each) - len(_STUB_PREFIX) <= len(rest)):
            start = name[: found.start()] + digits.removesuffix(length)
            shorter = f"{start}{int(length) - len(_STUB_PREFIX)}{rest}"
            if len(digits) < 3 or demangle(shorter) == demangle(name).replace(_STUB_PREFIX, ""):
                name = shorter
                break
        else:
            name = name if digits else name[: found.start()] + rest
    return name


def _refuse_reads_of_constants(
    module: IrModule, registered: Sequence[Global], is_relocatable: bool
) -> None:
    """Under nvcc the host has a copy of a device's const variable. clang leaves its value out."""
    for item in (each for each in module.data() if " undef" in each.text):
        keyword, own, value = item.variable[1:4]
        is_a_locals_value = item.name.startswith("__const.")
        if (keyword, value) != ("constant", "undef") or is_a_locals_value:
            continue
        if item not in registered and module.layout.size(own) <= 1:  # an empty class has no value
            continue
        if is_relocatable and item.linkage == "external":
            raise NeedsNvcc(f"other files' host code may read the constant {demangle(item.name)}")
        use = re.compile(rf"^  [^ ].*@{re.escape(item.name)}(?![-\w$.]).*", re.M)
        users = (each for each in module.functions() if each.position_of(item.name))
        if not all(_BY_ADDRESS.search(line) for each in users for line in use.findall(each.text)):
            raise NeedsNvcc(f"host code reads the device's constant {demangle(item.name)}")


def _reach_managed_through_pointers(module: IrModule, entries: dict[Global, Global]) -> None:
    """The runtime fills in each pointer when the module is loaded, which the first use asks for."""
    managed = [item for item in module.data() if MANAGED_SECTION in item.text]
    for item in managed:
        others = (each for each in module.data() if not each.name.startswith(_BOOKKEEPING))
        if any(each not in entries.values() and each.position_of(item.name) for each in others):
            raise NeedsNvcc(f"an initial value has the address of {demangle(item.name)}")
        for function in module.functions():
            if function.position_of(item.name):
                _look_up_at_each_use(function, item.name)
        item.drop_debug_node()
        variable = item.variable
        options = variable.options.without("section", "align")
        value = "null" if item.is_definition else ""
        item.variable = variable._replace(
            keyword="global", type=Type.pointer(), value=value, options=options
        )
        if entry := entries.get(item):
            entry.text = re.sub(
                r"(i16 \d+, i32 )(\d+)", lambda m: f"{m[1]}{int(m[2]) | _IS_MANAGED}", entry.text
            )


def _look_up_at_each_use(function: Function, name: str) -> None:
    use = re.compile(rf"@{re.escape(name)}(?![-\w$.])")
    header, *lines = function.text.split("\n")
    out, early, result = function.writer("managed"), function.writer("early"), [header]
    for line in lines:
        if use.search(line) and not line.startswith("    #"):
            writer = early if " = phi " in line else out
            place = "".join(re.findall(r", !dbg !\d+", line)[:1]) * (writer is out)
            address = writer.value(f"call ptr @__ptxtool_managed(ptr @{name}) noinline{place}")
            line, stem = use.sub(address, line), re.escape(address.rpartition(".")[0])
            # A constant expression cannot hold a local.
            while found := re.search(rf"{_CONSTANT} \([^()]*{stem}\.[^()]*\)", line):
                line = line.replace(found[0], writer.value(as_instruction(found[0])))
        result += [*out.lines, line]
        out.lines = []
    function.text = "\n".join(result)
    function.prepend(early)


def _register_at_start(
    module: IrModule, entries: Sequence[Global], subjects: Sequence[Global], unused: list[Data]
) -> None:
    """The object is a program of its own to the device, so its variables are its own too."""
    for item in (*entries, *(each for each in subjects if not isinstance(each, Function))):
        item.text = item.with_linkage("internal")
        item.options = item.options.without("section", "comdat")
    entries = [each for each in entries if each not in unused]
    listed = ", ".join(f"ptr @{each.name}" for each in entries)
    module.add(f"@__ptxtool_entries = internal constant [{len(entries)} x ptr] [{listed}]")
    module.add(f"@__ptxtool_entry_count = internal constant i32 {len(entries)}")


def _drop_from_string(name: Global) -> None:
    """What makes a static's name unique among files, which this device code is not linked with."""
    if ending := re.search(r"__(?:intern|static)__[0-9a-f]+(?=\\00)", name.text):
        shorter = name.text.replace(ending[0], "")
        name.text = re.sub(r"\[(\d+)", lambda m: f"[{int(m[1]) - len(ending[0])}", shorter, count=1)
