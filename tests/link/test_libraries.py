"""Programs share their libraries' compiled code, and carry only the virtual functions they call."""

import json

import pytest
from reading import cuobjdump
from support import KERNEL


def compiled(project, output, *arguments):
    """How many partitions the link compiled."""
    env = {"PTXTOOL_CACHE_DIR": project.folder / "cache"}
    project.link(output, *arguments, "--time-trace=trace.json", env=env)
    events = json.loads((project.folder / "trace.json").read_text())["traceEvents"]
    return sum(event["name"] == "ptxas" for event in events)


def printed(project, image):
    return project.ptxtool("run", "--device=cpu", image).stdout


def test_a_second_program_finds_the_library_compiled(project):
    project.write("inline.h", "inline unsigned mix(unsigned x) { return x * 33 + 1; }")
    members = []
    for n in range(4):
        steps = "".join(f"x = (x >> 3) * {i} + table[x & 7];" for i in range(3, 300 + n))
        source = f"""#include "inline.h"
          static volatile unsigned table[8] = {{{n}}};
          unsigned (*pointer{n})(unsigned) = mix;
          unsigned step{n}(unsigned x) {{ {steps} return mix(x); }}"""
        members.append(project.compile(f"m{n}.cpp", source))
    library = project.archive("libm.a", *members)
    declared = '#include <stdio.h>\n#include "inline.h"\nextern unsigned (*pointer0)(unsigned);'
    declared += "".join(f"unsigned step{n}(unsigned);" for n in range(4))
    counts = []
    for name, value in ("a", "step3(step2(step1(step0(1))))"), ("b", "step0(2) + step2(step1(3))"):
        main = f'{declared} int main() {{ printf("%u %d", {value}, pointer0 == mix); }}'
        built = project.compile(f"{name}.cpp", main)
        counts.append(compiled(project, name, built, library))
        sources = [f"m{n}.cpp" for n in range(4)]
        assert printed(project, name) == project.host_output(f"{name}.cpp", *sources)
    assert counts[0] >= 5
    assert counts[1] <= 2
    fresh = project.link("fresh", "b.cpp.o", library, "--no-cache")
    assert fresh.read_bytes() == (project.folder / "b").read_bytes()


def test_a_stream_program_has_only_the_facets_that_it_uses(project):
    source = "#include <iostream>\nint main(int count, char **) { std::cout << count + 41; }"
    image = project.program("a.cpp", source)
    assert printed(project, image) == "42"
    functions = cuobjdump("-ptx", image)
    assert "6do_putES4_RNS_8ios_baseEcl" in functions
    for unused in "6do_putES4_RNS_8ios_baseEcd", "6do_get":
        assert unused not in functions


SHAPES = """#include <stdio.h>
struct Tag { virtual ~Tag() {} virtual long tag(long) { return 1; } long pad = 0; };
struct Base {
  virtual int first(int x) { return x + 1; }
  virtual int second(int x) { return x + 2; }
  virtual int third(int x) { return x + 3; }
  virtual double never_called(double x) { return x; }
};
struct Both : Tag, virtual Base {
  int first(int x) override { return x + 10 + pad; }
  int second(int x) override { return x + 20; }
  int third(int x) override { return x + 30; }
  double never_called(double x) override { return 2 * x; }
  long tag(long x) override { return 5 * x; }
};
Base *volatile objects[2];
int (Base::*volatile member)(int) = &Base::third;
int main(int count, char **) {
  Both both;
  Base base;
  objects[0] = &base, objects[1] = &both;
  for (Base *each : objects) printf("%d ", CALL);
  printf("%ld", static_cast<Tag *volatile>(&both)->tag(2));
}"""


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
@pytest.mark.parametrize(
    ("call", "flags"),
    [
        ("each->second(1)", []),
        ("each->second(1)", ["-fno-rtti"]),
        ("each->second(1)", ["-fno-strict-aliasing"]),
        ("(count ? each->first(count) : each->third(count))", []),
        ("(each->*member)(1)", []),
    ],
)
def test_each_virtual_function_that_is_called_is_there(project, build_type, call, flags):
    flags = [f"-DCALL={call}", *flags]
    image = project.program("a.cpp", SHAPES, *flags, build_type=build_type)
    assert printed(project, image) == project.host_output("a.cpp", *flags)
    ptx = cuobjdump("-ptx", image)
    assert "never_called" not in ptx
    if (build_type, flags) == ("Release", ["-DCALL=each->second(1)"]):
        assert "6second" in ptx
        assert "5third" not in ptx


def test_a_module_keeps_its_vtables_whole(project):
    source = f"""struct S {{ virtual int for_another_module() {{ return 1; }} }};
      extern "C" {KERNEL} void make(S **out) {{ *out = new S; }}"""
    assert (
        "for_another_module" in project.link("k.ptx", project.compile("k.cpp", source)).read_text()
    )
