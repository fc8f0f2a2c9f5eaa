"""clang refuses thread_local for NVPTX, though the link can provide it.

It accepts the word in what it takes for CUDA's device side, but there it emits no type
information. So such a file is parsed in that mode, into a precompiled header, and code is then
generated from that in the usual one. This needs clang 22.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess

from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.job import Compile
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder


def compile_in_two_steps(job: Compile, flags: Sequence[str], result: Path) -> CompletedProcess[str]:
    with scratch_folder() as scratch:
        parsed, empty = Path(scratch, "parsed"), Path(scratch, "empty.i")
        parsing = [
            "-Xclang=-fcuda-is-device",
            "-S",
            "-Xclang=-emit-pch",
            "-fpch-instantiate-templates",
        ]
        first = run([*job.clang, *flags, *parsing, job.source_argument, "-o", str(parsed)])
        if first.returncode:
            return first
        # A preprocessed file is named by its first line.
        empty.write_text(
            f"# 1 {json.dumps(job.source_argument, ensure_ascii=False)}\n", errors="surrogateescape"
        )
        rest = [flag for flag in grouped(flags) if not flag[0].startswith(("-M", "-x", "-include"))]
        using = ["-Xclang=-include-pch", f"-Xclang={parsed}", "-Xclang=-fno-validate-pch"]
        language = "-xc++-cpp-output" if job.language == "c++" else "-xcpp-output"
        files = [language, str(empty), "-c", "-o", str(result), "-Qunused-arguments"]
        second = run([*job.clang, *flattened(rest), *using, *files])
    return CompletedProcess(second.args, second.returncode, first.stdout + second.stdout)
