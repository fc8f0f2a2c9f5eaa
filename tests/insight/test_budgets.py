import re

import pytest
from support import CUDA12

# Too much code for one partition, so that the kernels and what they call are assembled apart.
APART = "\n".join(
    [
        "#define REPEAT(x) x x x x x x x x x x",
        "__device__ __noinline__ int callee(volatile int *p, int n) {",
        "  volatile int array[100]; array[n] = *p; return array[n / 2]; }",
        *(
            f"__global__ void k{i}(volatile int *p) {{ *p = callee(p, p[{i}]);"
            " REPEAT(REPEAT(REPEAT(*p = 1;))) }"
            for i in range(4)
        ),
    ]
)


def excesses(text):
    found = re.findall(r"error: kernel (.+) on (sm_\w+) (?:uses|has an) (\w+)", text)
    assert len(found) == text.count("error:")
    return sorted(found)


@pytest.mark.parametrize("resource", ["registers", "spills", "stack", "shared"])
def test_budgets_agree_with_inspect(built, resource):
    """For a cubin and for PTX alone, from the cache."""
    kernels = built.inspect("kernels.fatbin")["kernels"]
    limit = 24 if resource == "registers" else 0
    over = [k for k in kernels if k[resource] == "unbounded" or k[resource] > limit]
    said = built.refusal(
        "kernels.cu.o", "--arch=80,90-virtual", f"--max-{resource}={limit}", output="x.fatbin"
    )
    assert excesses(said) == sorted(
        (k["demangled"], k["architecture"], str(k[resource])) for k in over
    )
    assert 0 < len(over) == said.count(f"budget of {limit} (--max-{resource})") < len(kernels)


@pytest.mark.parametrize("suffix", ["cubin", "ptx"])
def test_a_budget_that_is_met_exactly_changes_nothing(built, suffix):
    kernels = built.inspect(f"kernels.{suffix}")["kernels"]
    most = {r: max(k[r] for k in kernels) for r in ("registers", "spills", "shared")}
    output = built.link(
        f"met.{suffix}", "kernels.cu.o", *(f"--max-{r}={n}" for r, n in most.items())
    )
    old = (built.folder / f"kernels.{suffix}").read_bytes()
    assert output.read_bytes() == old
    tight = f"--max-shared={most['shared'] - 1}"
    done = built.ptxtool("link", "kernels.cu.o", "-o", output, "--no-cache", tight, status=1)
    assert excesses(done.stderr) == [("tiled", "sm_80", "1424")]
    assert output.read_bytes() == old


def test_callees_in_other_partitions_count(build):
    name = build.compile("apart.cu", APART)
    said = build.refusal(name, "--max-stack=399", "--save-temps=temps")
    assert len(list(build.folder.glob("temps/*.cubin"))) > 1
    assert [(kernel, int(n) >= 400) for kernel, _, n in excesses(said)] == [
        (f"k{i}(int volatile*)", True) for i in range(4)
    ]


def test_recursion_fails_any_stack_budget_with_cuda_12_too(built):
    said = built.refusal("kernels.cu.o", "--max-stack=100000", f"--cuda-path={CUDA12}")
    assert excesses(said) == [(name, "sm_80", "unbounded") for name in ("allocates", "recurses")]
