"""Policy files, as people write and save them."""

import random
import re

import pytest
from support import ROOT

from ptxtool.policy import Policy, load_policies, policy_for
from ptxtool.support.errors import InputError

SAMPLE = """\
# Our build types
Debug:
  device_tests: true
Profile:
  inherits: Release
  optimization: O2
  debug_info: none
"""


@pytest.fixture
def load(tmp_path):
    def load(contents):
        path = tmp_path / "my policies.yaml"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return load_policies(path)

    return load


def test_the_built_in_types():
    assert list(load_policies().values()) == [
        Policy("Debug", "none", "full", False),
        Policy("Release", "O3", "lines", True),
        Policy("RelWithDebInfo", "O2", "lines", True),
        Policy("MinSizeRel", "size", "none", True),
    ]
    assert policy_for("") == policy_for(None) == policy_for("RELEASE")
    with pytest.raises(InputError, match="did you mean 'Release'"):
        policy_for("Relase")


@pytest.mark.parametrize(
    "contents",
    [
        SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("\n", "  \n\n"),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        f"---\n{SAMPLE}...\n",
        SAMPLE.upper().replace("PROFILE", "Profile"),
        SAMPLE.replace("_", "-").replace("optimiz", "optimis"),
        SAMPLE.replace("O2", "-O2").replace("true", "yes").replace("none", "off"),
        SAMPLE.replace("O2", "2 # é").replace("true", "'on'"),
        '{"Debug": {"device_tests": true}, "Profile": {"optimization": 2, "debug_info": "none"}}',
    ],
)
def test_saved_and_typed_forms(load, contents):
    assert load(contents) == {
        **load_policies(),
        "debug": Policy("Debug", "none", "full", True),
        "profile": Policy("Profile", "O2", "none", True),
    }


def test_order_does_not_matter(load):
    lines = ["A: {inherits: B}", "B: {optimization: O1}", "Release: {debug_info: none}"]
    for text in "\n".join(lines), "\n".join(reversed(lines)):
        assert load(text)["a"] == Policy("A", "O1", "none", True)


def test_aliases_and_comments_alone(load):
    assert load("A: &a {optimization: size}\nB: *a")["b"].optimization == "size"
    assert load("# nothing yet\n") == load_policies()


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ("Debug:\n  device_test: true", r":2: unknown key.*\n  did you mean 'device_tests'"),
        ("Debug:\n  optimization: O9", r":2: 'O9' is not a value.*\n  choose from: none, O1"),
        ("Debug:\n  optimization: O2", r":1: Debug asks for full debug information"),
        ("Debug:\n  optimization:", r":2: 'optimization' takes one word"),
        ("Debug:\ndevice_tests: true", r":2: indent 'device_tests' under a build type"),
        ("Debug:\n  device_tests:true", r":2: expected keys.*\n  a colon needs a space"),
        ("Debug:\n\tdevice_tests: true", r":2: not valid YAML.*\n  YAML takes spaces, not tabs"),
        ("Debug:\n  device_tests:\xa0true", r":2: .*\n.*no-break space"),
        ("Debug\xa0:\n  device_tests: true", r":1: .*\n.*no-break space"),
        ("Debug:\n  debug_info: \u201cnone\u201d", r":2: .*\n.*left double quotation mark"),
        ("```yaml\nDebug:\n```", r":1: .*\n.*Markdown"),
        ("Debug:\ndebug:", r":2: 'debug' is given twice"),
        ("- Debug", r":1: expected build types"),
        ("A:\n---\nB:", r":2: .*expected a single document"),
        ("A: {inherits: Relase}", r"inherits unknown type.*\n  did you mean 'Release'"),
        ("A: {inherits: B}\nB: {inherits: A}", r"in a circle: A -> B -> A"),
        ("A: {inherits: A}", r"in a circle: A -> A"),
        ("A: &a {debug_info: none}\nB: {<<: *a}", r":2: write 'inherits: NAME'"),
        ("# café".encode("latin-1"), r"save it as UTF-8"),
        pytest.param("#" * (1 << 20) + "\n", r"limit of 1 MiB", id="size"),
        pytest.param("[" * 100_000, r"limit of 16 levels", id="nesting"),
        pytest.param("a: &a x\nb: [" + "*a," * 1001 + "]", r"limit of 1000 YAML", id="aliases"),
        pytest.param(
            "a0: &a0 {}\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(60)),
            r":2: expected keys",
            id="aliases are never expanded",
        ),
    ],
)
def test_mistakes_are_named(load, contents, said):
    with pytest.raises(InputError, match=rf"(?s)my policies\.yaml.*{said}"):
        load(contents)


def test_any_edit_gives_policies_or_a_clear_error(load):
    rng, refused = random.Random(8), 0
    for _ in range(400):
        text = list(SAMPLE)
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice(["", *"\n\t :-[]{}&*!|>'\"%@?#é\0"])
        try:
            assert all(policy.speed_level in range(4) for policy in load("".join(text)).values())
        except InputError as error:
            refused += 1
            assert "my policies.yaml" in str(error)
    assert 0 < refused < 400


def test_the_manuals_example(load):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "policies.md").read_text(), re.S)
    assert load(example[1])["profile"] == Policy("Profile", "O2", "lines", False)
