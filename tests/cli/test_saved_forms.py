"""Response files, IR and PTX, as editors save them and as people type them."""

import os
import random
import shlex
from pathlib import Path

import pytest

from ptxtool.driver.dialects.response_files import with_response_files
from ptxtool.support.errors import InputError

SOURCES = {
    "ll": """; Un café\ntarget triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @fill(ptr %p) {\n  store i32 7, ptr %p\n  ret void\n}\n""",
    "ptx": """// Un café\n.version 8.0\n.target sm_80\n.address_size 64\n.file 1 "é/*.cu"
.visible .entry fill(.param .u64 p) {\n  .reg .u64 %a;\n  ld.param.u64 %a, [p];
  st.global.u32 [%a], 7; /* seven */\n  ret;\n}\n""",
}
FORMS = [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: ("\n" + text.replace("\n", " \t\n\n").rstrip()).encode(),
    lambda text: (
        text.replace("\n.target", " .target").replace("\n.address", " .address").encode() + b"\0"
    ),
]


@pytest.mark.parametrize("suffix", SOURCES)
def test_saved_forms_link_alike(project, suffix):
    def linked(path):
        return project.link("out.cubin", path, "--arch=80", "--build-type=MinSizeRel").read_bytes()

    clean = linked(project.write(f"k.{suffix}", SOURCES[suffix]))
    path = project.write(f"it's $é/K (1).{suffix.upper()}", "")
    for form in FORMS:
        path.write_bytes(form(SOURCES[suffix]))
        assert linked(path) == clean


@pytest.mark.parametrize("suffix", SOURCES)
def test_what_cannot_be_read_names_its_cause(project, suffix):
    text = SOURCES[suffix]
    cases = {
        "utf16": (text.encode("utf-16"), "save it as UTF-8"),
        "latin1": (text.encode("latin-1"), "save it as UTF-8"),
        "empty": (b"\n", "is empty"),
        "pasted": (text.replace("  ret", "\xa0 ret").encode(), "no-break space"),
        "fenced": (f"```\n{text}```\n".encode(), "Markdown"),
        "ll": (b"@x = global " + b"[1 x " * 100_000, ":1: nested deeper than the limit of 200"),
        "ptx": (b"\n" + b"/* " * 100_000, ":2: this comment is never closed"),
    }
    cases = {f"{n}.{suffix}": case for n, case in cases.items() if n == suffix or n not in SOURCES}
    for name, (data, _) in cases.items():
        (project.folder / name).write_bytes(data)
    errors = project.refusal(*cases).split("ptxtool: error: ")[1:]
    for name, (_, cause) in cases.items():
        assert [cause in error for error in errors if error.startswith(name)] == [True], errors


def test_ir_at_the_limit_of_nesting_links(project):
    variable = f"@x = global {'[1 x ' * 200}i8{']' * 200} zeroinitializer\n"
    path = project.write("deep.ll", SOURCES["ll"].replace("7, ptr %p", "7, ptr @x") + variable)
    assert "fill" in project.link("deep.ptx", path).read_text()


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def opened(contents, **others):
        for name, data in {"top": contents, **others}.items():
            Path(name).write_bytes(os.fsencode(data))
        return list(with_response_files(["@top"]))

    return opened


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("\ufeffa.o\r\n\r\n\tb.o \rc.o", ["a.o", "b.o", "c.o"]),
        ('"my é.o" \'a b\' c\\ d -L"x y"/lib', ["my é.o", "a b", "c d", "-Lx y/lib"]),
        (r""""a\$b" 'it'\''s' "it's" "q\"q" a\\b""", ["a$b", "it's", "it's", 'q"q', "a\\b"]),
        ("a.o \\\r\n  b.o\\\nc", ["a.o", "b.oc"]),
        ("# the kernel's parts\na#1.o\n  #\n#2.o", ["a#1.o", "#2.o"]),
        ("caf\udce9.o a\xa0b.o", ["caf\udce9.o", "a\xa0b.o"]),
        ("a @inner -Wl,@inner,z", ["a", "x", "y", "x", "y", "z"]),
    ],
)
def test_response_files(opened, contents, words):
    assert opened(contents, inner="x\ny") == words


def test_what_a_shell_would_quote_comes_back(opened):
    rng = random.Random(8)
    words = ["".join(rng.choices("ab é'\"$#;\n\t", k=rng.randint(1, 8))) for _ in range(500)]
    assert opened(shlex.join(words)) == words


def test_a_response_file_in_an_ascii_locale(project):
    project.write("my é/k.ll", SOURCES["ll"])
    project.write("inputs.rsp", '"my é/k.ll"\r\n')
    locale = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    assert "fill" in project.link("k.ptx", "@inputs.rsp", env=locale).read_text()


def test_response_files_that_are_refused(opened):
    chain = {f"f{i}": f"@f{i + 1}" for i in range(20)}
    for contents, others, said in (
        ("a.o\nit's.o", {}, "top:2: the quote ' is never closed"),
        ("a\0.\0o\0", {}, "save it as UTF-8"),
        ("@absent", {}, "cannot read absent"),
        ("@other", {"other": "@top"}, "top includes itself"),
        ("@f0", chain, "limit of 16"),
        ("@many " * 200, {"many": "@none " * 200, "none": ""}, "limit of 10000 files"),
        ("@big " * 9, {"big": "x" * (8 << 20)}, "64 MiB"),
        ("-Wl" + ",a" * 1_000_001, {}, "limit of 1000000 arguments"),
    ):
        with pytest.raises(InputError, match=said):
            opened(contents, **others)
