"""Reading and rewriting IR leaves strings, quoted names and unrelated code as they were."""

import random
import re

import llvmlite.binding as llvm
import pytest
from round_trip import check_round_trip
from support import ROOT

from ptxtool.devicelib.libraries import libraries_for
from ptxtool.inputs import objects
from ptxtool.ir.constants import contents
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import DATA_LAYOUT, HEADER, IrModule
from ptxtool.ir.syntax import quote, seal, spell, string_bytes, unquote
from ptxtool.ir.types import Type
from ptxtool.legalize import passes
from ptxtool.legalize.setting import Setting
from ptxtool.prepare.phases import prepare_ir
from ptxtool.target.arch import Arch
from ptxtool.toolkit.cuda import find_toolkit

BAITS = [
    " = frem float %a, %b",
    "@llvm.sin.f32(",
    "\n}\ndefine void @x() {",
    "\n!0 = !{}",
    "emissionKind: FullDebug",
    "!DICompileUnit(",
    "atomicrmw add ptr %p, i32 1 seq_cst, align 4",
    "  fence seq_cst",
    "blockaddress(@f, %a)",
    "indirectbr ptr %p, [label %a]",
    " personality ptr @p",
    " comdat, section ",
    "ptr addrspace(3) @v",
    "ptx_kernel alwaysinline optnone",
    "thread_local",
    "i96",
    "ptrtoint",
    "fp128",
    *'";\\@%#!,()[]{}<> \t\r',
    "größe",
]


def bait(rng):
    return "".join(rng.choices(BAITS, k=rng.randint(1, 4)))


def escaped(text):
    return "".join(f"\\{byte:02X}" for byte in text.encode())


def baited_module(rng):
    """Harmless code in which every string and name looks like a hazard."""
    names = [escaped(f"{bait(rng)}{i}") for i in range(7)]
    text = bait(rng)
    return f"""{HEADER}
    %"{names[0]}" = type {{ i32, ptr }}
    @"{names[1]}" = constant [{len(text.encode())} x i8] c"{escaped(text)}", align 1
    @"{names[2]}" = global %"{names[0]}" {{ i32 1, ptr @"{names[1]}" }}, align 8
    declare i32 @"{names[3]}"(ptr, %"{names[0]}")
    define i32 @"{names[4]}"(i32 %"{names[5]}") "note"="{escaped(bait(rng))}" {{
      br label %"{names[6]}"
    "{names[6]}":
      %r = call i32 @"{names[3]}"(ptr @"{names[2]}", %"{names[0]}" zeroinitializer), !note !0
      ret i32 %"{names[5]}"
    }}
    !0 = !{{!"{escaped(bait(rng))}"}}"""


def printed(text):
    return str(llvm.parse_assembly(text, llvm.create_context()))


@pytest.mark.parametrize("seed", range(4))
def test_code_that_needs_no_repair_comes_out_as_it_went_in(seed):
    rng = random.Random(seed)
    for _ in range(100):
        original = printed(baited_module(rng))
        module = IrModule(seal(original))
        check_round_trip(original)
        summary = prepare_ir(module).summary
        passes.on_partition(passes.BOUND, module, Setting(Arch(60)))
        before = str(module)
        passes.on_partition(passes.OPTIMIZED, module, Setting(Arch(60)))
        assert str(module) == before
        assert printed(str(module)) == original
        native = llvm.parse_assembly(original, llvm.create_context())
        names = [value.name for value in (*native.global_variables, *native.functions)]
        assert [symbol.name for symbol in summary.symbols] == [*names[:2], names[3]]
        function = summary.symbols[2]
        assert (function.kind, function.inlining, summary.findings) == ("function", "", [])
        assert (function.calls, function.addresses) == ({names[2]: 1}, [names[1]])


def test_names_and_strings_survive_quoting():
    rng = random.Random(5)
    for _ in range(500):
        data, name = rng.randbytes(rng.randrange(12)), bait(rng)
        assert string_bytes(quote(data)) == data
        assert unquote(spell(name)) == name
        assert f"@{spell(name)} = " in seal(printed(f'@"{escaped(name)}" = global i8 0'))


def random_type(rng, depth=2):
    scalars = [
        "i1",
        "i8",
        "i16",
        "i24",
        "i32",
        "i64",
        "i96",
        "i128",
        "i200",
        "i512",
        "half",
        "double",
    ]
    scalar = rng.choice([*scalars, "float", "ptr", "ptr addrspace(3)", "fp128"])
    if not depth:
        return scalar
    fields = ", ".join(random_type(rng, depth - 1) for _ in range(rng.randrange(4)))
    body = f"{{ {fields} }}" if fields else "{}"
    array = f"[{rng.randrange(4)} x {random_type(rng, depth - 1)}]"
    return rng.choice([scalar, body, f"<{body}>", array, f"<{rng.randint(1, 9)} x {scalar}>"])


def test_layout_agrees_with_llvm():
    rng, target = random.Random(6), llvm.create_target_data(DATA_LAYOUT)
    for _ in range(500):
        text = random_type(rng)
        native = llvm.parse_assembly(f"@g = external global {text}")
        known = native.get_global_variable("g").global_value_type
        assert Layout({}).extent(text) == (
            target.get_abi_size(known),
            target.get_abi_alignment(known),
        )


def test_calls_are_taken_apart_and_put_together():
    rng = random.Random(7)
    for _ in range(200):
        result, *types = (random_type(rng) for _ in range(rng.randint(1, 4)))
        arguments = ", ".join(f"{each} poison" for each in types)
        called = rng.choice([result, f"{result} ({', '.join([*types[:1], '...'])})"])
        text = f"define void @f(ptr %p) {{\n%r = tail call {called} %p({arguments})\nret void }}"
        (call,) = IrModule(seal(printed(text))).functions()[0].calls()
        assert (call.result, [each.type for each in call.arguments]) == (result, types)
        assert f"\n{call}\n" in printed(text)


def test_float_constants_have_their_bits():
    rng = random.Random(8)
    for _ in range(300):
        name, bits = rng.choice(
            [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64), ("fp128", 128)]
        )
        number = rng.getrandbits(bits) | rng.choice([0, 0x7F << bits - 8])
        value = re.search(
            rf"global {name} (\S+)",
            printed(f"@g = global {name} bitcast (i{bits} {number} to {name})"),
        )[1]
        stored = b"".join(piece for _, piece in contents(Type(name), value, Layout({})))
        assert stored == number.to_bytes(bits // 8, "little")


RARE = """
declare i32 @personality(...)
@0 = internal thread_local(initialexec) addrspace(1) global <2 x i8> splat (i8 1), section "a", align 2
@alias = alias void (ptr), ptr @rare
define void @rare(ptr %"a b") #0 section "s" align 16 personality ptr @personality !note !0 {
  %v = va_arg ptr %"a b", { i8, ptr addrspace(1) }
  %s = alloca inalloca i8, i32 4, align 8, addrspace(5)
  fence syncscope("one, two") acq_rel
  %c = cmpxchg weak volatile ptr %"a b", i128 0, i128 1 syncscope("block") acq_rel monotonic, align 16
  %r = atomicrmw volatile uinc_wrap ptr getelementptr inbounds (i8, ptr @alias, i64 1), i32 1 seq_cst, align 4
  %f = fcmp nnan true <2 x half> <half 0xH3C00, half poison>, zeroinitializer
  %w = shufflevector <2 x i1> %f, <2 x i1> poison, <3 x i32> <i32 0, i32 poison, i32 1>
  %i = insertvalue { i8, ptr addrspace(1) } %v, ptr addrspace(1) null, 1
  %t = trunc nuw i64 ptrtoint (ptr @rare to i64) to i8
  %g = getelementptr nusw nuw [2 x <{ i8 }>], ptr null, <2 x i64> splat (i64 1)
  %n = notail call fastcc noundef range(i8 0, 2) i8 inttoptr (i64 16 to ptr)(ptr byval([2 x i8]) align 2 null) [ "deopt"(i8 %t) ]
  call void null()
  %a = call { i32, i32 } asm sideeffect inteldialect "a (b), c", "=r,=r,r"(i8 1)
  callbr void asm "", "!i"() to label %next [label %last]
next:
  invoke void @rare(ptr blockaddress(@rare, %last)) to label %jump unwind label %pad
jump:
  switch i8 %t, label %last [ i8 -1, label %last i8 2, label %indirect ], !note !0
indirect:
  indirectbr ptr %"a b", [label %last, label %last]
pad:
  %l = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %l
last:
  unreachable
}
attributes #0 = { memory(read, argmem: none) "a"="b c" alignstack=8 }
!0 = !{}
"""


def test_rare_forms_round_trip():
    assert {"callbr", "landingpad", "va_arg", "switch"} <= check_round_trip(printed(RARE))


def test_the_libraries_round_trip():
    """The hazards' inputs and results are tried in tests/legalize."""
    paths = [
        find_toolkit().libdevice,
        *libraries_for(["qsort", "malloc", "erf", "regcomp", "cabs"]),
    ]
    codes = [code for path in paths for each in objects.read(path).objects for code in each.code]
    modules = (str(llvm.parse_bitcode(code.data, llvm.create_context())) for code in codes)
    assert len({opcode for text in modules for opcode in check_round_trip(text)}) > 35


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
@pytest.mark.parametrize(
    "source", ["devicelib/programs/language.cpp", "cuda/sources/intrinsics.cu"]
)
def test_what_clang_writes_round_trips(project, source, build_type):
    options = "--arch", "89", "--build-type", build_type, "--", "-std=c++20"
    project.ptxtool("compile", ROOT / "tests" / source, "-o", "a.o", *options)
    native = llvm.parse_bitcode((project.folder / "a.o").read_bytes(), llvm.create_context())
    assert {"call", "alloca"} <= check_round_trip(str(native))


def test_every_repair_is_listed():
    listing = (ROOT / "ptxtool/legalize/passes.py").read_text()
    for path in (ROOT / "ptxtool/legalize").glob("*.py"):
        for name in re.findall(r"^def (repair\w*|findings)\(", path.read_text(), re.M):
            assert f"{path.stem}.{name}" in listing
