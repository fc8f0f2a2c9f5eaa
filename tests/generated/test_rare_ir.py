"""What few compilers emit links, or is refused by name, in every build type alike."""

import re

import numpy as np
import pytest
from generated.breadth import ASKED

from ptxtool.run import launch

MASK = "<4 x i1> %mask"
STRICT = 'metadata !"round.tonearest", metadata !"fpexcept.strict"'
# The type of the result, and what gives it.
CALLS = f"""
    ptr addressofreturnaddress(); ptr returnaddress(i32 0); ptr frameaddress(i32 0); ptr sponentry()
    ptr thread.pointer(); ptr stacksave(); void stackrestore(ptr %p); ptr stackaddress()
    i64 get.dynamic.area.offset(); i64 readcyclecounter(); i64 readsteadycounter()
    void prefetch(ptr %p, i32 0, i32 3, i32 1); void pcmarker(i32 1); void debugtrap(); void ubsantrap(i8 1)
    void set.rounding(i32 %i); i32 get.rounding(); i32 get.fpenv(); void set.fpenv(i32 %i); void reset.fpenv()
    i32 get.fpmode(); void set.fpmode(i32 %i); void reset.fpmode(); ptr stackguard(); ptr eh.dwarf.cfa(i32 0)
    void eh.unwind.init(); void eh.return.i64(i64 %l, ptr %p); i32 vscale(); void donothing(); void sideeffect()
    void init.trampoline(ptr %p, ptr @k, ptr %q); ptr adjust.trampoline(ptr %p); ptr localaddress()
    i64 read_register(metadata !0); i64 read_volatile_register(metadata !0); void write_register(metadata !0, i64 %l)
    void memcpy.element.unordered.atomic(ptr align 4 %p, ptr align 4 %q, i64 %l, i32 4)
    void memmove.element.unordered.atomic(ptr align 4 %p, ptr align 4 %q, i64 %l, i32 4)
    void memset.element.unordered.atomic(ptr align 4 %p, i8 1, i64 %l, i32 4)
    void memcpy.inline(ptr %p, ptr %q, i64 %l, i1 false); void memset.inline(ptr %p, i8 1, i64 %l, i1 false)
    void experimental.memset.pattern(ptr %p, i32 %i, i64 %l, i1 false); i32 clmul(i32 %i, i32 %i)
    <4 x i8> clmul(<4 x i8> %bytes, <4 x i8> %bytes); float fptrunc.round(double %d, metadata !"round.downward")
    double experimental.constrained.fadd(double %d, double %d, {STRICT})
    double experimental.constrained.fpext(float %f, metadata !"fpexcept.strict")
    float arithmetic.fence(float %f); i16 convert.to.fp16(float %f); float convert.from.fp16(i16 1)
    i32 sdiv.fix(i32 %i, i32 %i, i32 8); i64 udiv.fix.sat(i64 %l, i64 %l, i32 40); i64 smul.fix(i64 %l, i64 %l, i32 40)
    <4 x i32> masked.load(ptr %p, {MASK}, <4 x i32> %v); void masked.store(<4 x i32> %v, ptr %p, {MASK})
    <4 x i32> masked.gather(<4 x ptr> %ps, {MASK}, <4 x i32> %v); void masked.scatter(<4 x i32> %v, <4 x ptr> %ps, {MASK})
    <4 x i32> masked.expandload(ptr %p, {MASK}, <4 x i32> %v); void masked.compressstore(<4 x i32> %v, ptr %p, {MASK})
    <4 x i32> vp.add(<4 x i32> %v, <4 x i32> %v, {MASK}, i32 %i); <4 x i32> vp.load(ptr %p, {MASK}, i32 %i)
    <4 x i32> vp.merge({MASK}, <4 x i32> %v, <4 x i32> %v, i32 %i); <4 x i32> stepvector()
    <4 x i1> get.active.lane.mask(i32 %i, i32 7); i32 experimental.cttz.elts({MASK}, i1 false)
    <4 x i32> experimental.vector.compress(<4 x i32> %v, {MASK}, <4 x i32> %v)
    void experimental.vector.histogram.add(<4 x ptr> %ps, i32 %i, {MASK})
    i32 experimental.vector.extract.last.active(<4 x i32> %v, {MASK}, i32 %i)
    <8 x i32> vector.interleave2(<4 x i32> %v, <4 x i32> %v); <2 x i32> vector.extract(<4 x i32> %v, i64 2)
    <2 x i32> vector.partial.reduce.add(<2 x i32> zeroinitializer, <4 x i32> %v)
    <4 x i32> matrix.multiply(<4 x i32> %v, <4 x i32> %v, i32 2, i32 2, i32 2)
    <4 x i32> matrix.transpose(<4 x i32> %v, i32 2, i32 2); i64 objectsize(ptr %p, i1 false, i1 false, i1 true)
    i1 is.constant(i32 %i); i32 expect(i32 %i, i32 1); ptr launder.invariant.group(ptr %p); ptr ptrmask(ptr %p, i64 %l)
    i1 type.test(ptr %p, metadata !"T"); ptr load.relative(ptr %p, i32 4); i1 allow.runtime.check(metadata !"x")
    i1 experimental.widenable.condition()
    void xray.customevent(ptr %p, i64 %l); i64 ptrauth.sign(i64 %l, i32 0, i64 0); void va_copy(ptr %p, ptr %q)
    i64 llround(double %d); i128 lrint(double %d); double powi(double %d, i16 3)
    i32 x86.rdpid(); i32 amdgcn.workitem.id.x()
"""
OTHERS = {
    "vector in assembly": ("<4 x i32>", 'call <4 x i32> asm "", "=r,0"(<4 x i32> %v)'),
    "struct in assembly": (
        "void",
        'call void asm sideeffect "", "r"({ i32, i32 } zeroinitializer)',
    ),
    "lane of odd width": ("i24", "extractelement <2 x i24> <i24 1, i24 2>, i32 %i"),
    "scalable vector": ("<vscale x 1 x i32>", "load <vscale x 1 x i32>, ptr %q"),
    "tail call": ("i32", "tail call i32 %q(i32 %i)"),
    "wide atomic": ("i32", "atomicrmw usub_sat ptr %q, i32 %i seq_cst"),
    "vector atomic": ("<2 x half>", "atomicrmw fadd ptr %q, <2 x half> splat (half 1.0) seq_cst"),
    "vector of pointers": (
        "<4 x ptr addrspace(1)>",
        "addrspacecast <4 x ptr> %ps to <4 x ptr addrspace(1)>",
    ),
    "between two spaces": (
        "ptr addrspace(1)",
        "addrspacecast ptr addrspace(3) %shared to ptr addrspace(1)",
    ),
    "unknown space": ("i32", "load i32, ptr addrspace(9) %far"),
}
REFUSED = re.compile(
    r"""(vector|struct)\ in | lane\ of | scalable | addressof | sponentry | thread\. | pcmarker | vscale
    | stack(address|guard) | set\.rounding | .*\.(fpenv|fpmode|trampoline|element|constrained|widenable)
    | localaddress | .*_register | clmul | fptrunc | .div\.fix | .*\.last\.active | .*\.partial | matrix
    | ptrauth | x86 | amdgcn""",
    re.VERBOSE,
)
CASES = dict(OTHERS)
for call in filter(None, map(str.strip, CALLS.replace("\n", ";").split(";"))):
    start, _, arguments = call.partition("(")
    result, _, name = start.rpartition(" ")
    CASES[f"{name} {result}"] = result, f"call {result} @llvm.{name}({arguments}"


@pytest.mark.parametrize("name", list(CASES)[:: 1 if ASKED else 4])
def test_it_links_or_is_refused(project, name):
    result, operation = CASES[name]
    loaded = {
        **{"q": "ptr", "i": "i32", "l": "i64", "f": "float", "d": "double", "v": "<4 x i32>"},
        **{"mask": "<4 x i1>", "bytes": "<4 x i8>", "ps": "<4 x ptr>"},
        **{"shared": "ptr addrspace(3)", "far": "ptr addrspace(9)"},
    }
    lines = [
        f"%{each} = load {own}, ptr %in" for each, own in loaded.items() if f"%{each}" in operation
    ]
    lines += (
        [operation] if result == "void" else [f"%r = {operation}", f"store {result} %r, ptr %p"]
    )
    body = "\n".join(lines)
    project.write(
        "k.ll",
        f'define ptx_kernel void @k(ptr %p, ptr %in) {{\n{body}\nret void }}\n!0 = !{{!"sp"}}',
    )
    for build_type in ("Release", "Debug"):
        done = project.ptxtool(
            "link", "k.ll", "-o", "k.cubin", "--build-type", build_type, status=None
        )
        assert done.returncode == bool(REFUSED.match(name)), done.stderr
        assert not done.returncode or "kernel k" in done.stderr, done.stderr


@pytest.mark.parametrize("lane", ["i1", "u1", "i2", "u2", "i4", "u8"])
def test_fixed_point_products_of_vectors(project, lane):
    limits, sign = np.iinfo(lane), "s" if lane[0] == "i" else "u"
    own = f"<2 x i{limits.bits}>"
    lines = "".join(
        f"""%r{n} = call {own} @llvm.{sign}mul.fix{ending}({own} %a, {own} %b, i32 3)
        %to{n} = getelementptr {own}, ptr %out, i64 {n}
        store {own} %r{n}, ptr %to{n}\n"""
        for n, ending in enumerate(["", ".sat"])
    )
    loads = f"%a = load {own}, ptr %x\n%b = load {own}, ptr %y"
    project.write(
        "k.ll",
        f"define ptx_kernel void @k(ptr %out, ptr %x, ptr %y) {{\n{loads}\n{lines}ret void }}",
    )
    x, y, out = np.array([12, limits.max], lane), np.array([20, 16], lane), np.zeros(4, lane)
    launch(project.link("k.ptx", "k.ll"), "k", out, x, y, device="cpu")
    assert out[[0, 2, 3]].tolist() == [30, 30, limits.max]
