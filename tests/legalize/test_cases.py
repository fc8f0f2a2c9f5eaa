"""Each hazard builds, or is refused clearly, in Debug and in Release.

Keys of a case in cases.yaml and more_cases.yaml:
  files / sources     names of files in cases/NAME, or the files' texts
  arch, kernel        sm_80 and k unless given
  cflags, file_cflags, link_flags
  compile_for         another architecture for the compiles
  cuda: 12            use CUDA 12's ptxas
  link_without_arch   the link has to take the architecture from its inputs
  expect              builds (the default), or refuses
  must_mention        words that a refusal, or a build's warning, has to contain
  right_ptx, wrong_ptx  patterns that the PTX must and must not match
  stock, stock_is_wrong, note, report   what stock tools do, for the reader
"""

import re
import shutil
from pathlib import Path

import pytest
import yaml
from round_trip import check_round_trip
from support import CUDA12

HERE = Path(__file__).parent
CASES = [
    case
    for name in ("cases.yaml", "more_cases.yaml")
    for case in yaml.safe_load((HERE / name).read_text(encoding="utf-8"))
]
CRASH = re.compile(r"Traceback|Stack dump|PLEASE submit|LLVM ERROR|Assertion .* failed")


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_hazard(project, case, build_type):
    if "files" in case:
        shutil.copytree(HERE / "cases" / case["name"], project.folder, dirs_exist_ok=True)
    for name, text in case.get("sources", {}).items():
        project.write(name, text.replace("KERNEL", "__attribute__((nvptx_kernel))"))
    common = ["--build-type", build_type, *["--cuda-path", CUDA12] * (case.get("cuda") == 12)]
    arch = ["--arch", case.get("arch", "sm_80")]
    inputs = []
    for name in case.get("files") or case["sources"]:
        inputs.append(name if name.endswith(".ll") else f"{name}.o")
        if not name.endswith(".ll"):
            flags = case.get("cflags", []) + case.get("file_cflags", {}).get(name, [])
            for_compile = case.get("compile_for") and ["--arch", case["compile_for"]]
            arguments = [name, "-o", inputs[-1], *(for_compile or arch), *common, "--", *flags]
            project.ptxtool("compile", *arguments)
    link = [*inputs, *common, *([] if case.get("link_without_arch") else arch)]
    link += [*case.get("link_flags", []), "--save-temps", "temps"]
    done = project.ptxtool("link", *link, "-o", "out.cubin", status=None)

    expect = case.get("expect", "builds")
    assert not CRASH.search(done.stderr)
    assert done.returncode == {"builds": 0, "refuses": 1}[expect], done.stderr
    for word in case.get("must_mention", []):
        assert word.lower() in done.stderr.lower()
    for path in project.folder.glob("temps/*.ll"):
        check_round_trip(path.read_text())
    cubin = project.folder / "out.cubin"
    if done.returncode:
        assert not cubin.exists()
        return
    assert f".text.{case.get('kernel', 'k')}\0".encode() in cubin.read_bytes()
    ptx = "".join(path.read_text() for path in project.folder.glob("temps/*.ptx"))
    assert not re.search(case.get("wrong_ptx", "(?!)"), ptx)
    for pattern in case.get("right_ptx", []):
        assert re.search(pattern, ptx)
