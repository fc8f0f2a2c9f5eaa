"""Reading and rewriting IR leaves strings, quoted names and unrelated code as they were."""

import random
import re

import llvmlite.binding as llvm
import pytest

from ptxtool.arch import Arch
from ptxtool.ir.calls import CALL_LINE, Call
from ptxtool.ir.constants import contents
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import DATA_LAYOUT, HEADER, Module
from ptxtool.ir.syntax import quote, seal, spell, string_bytes, unquote
from ptxtool.legalize import debug_info, passes
from ptxtool.link.read.summarize import summarize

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
        module = Module(seal(original))
        summary = summarize(module)
        debug_info.apply_policy(module, "lines")
        assert not passes.finish(module, Arch(60))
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
        (line,) = CALL_LINE.findall(seal(printed(text)))
        call = Call.parse(line)
        assert (call.result, [each.type for each in call.arguments]) == (result, types)
        assert call.as_call() == line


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
        stored = b"".join(piece for _, piece in contents(name, value, Layout({})))
        assert stored == number.to_bytes(bits // 8, "little")
