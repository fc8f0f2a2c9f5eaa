"""Which headers a compile sees, and <gpuintrin.h>."""

from array import array
from itertools import accumulate

import pytest

from ptxtool.run import launch
from ptxtool.toolkit.zig import zig_lib

BUILTIN = {"PTXTOOL_CLANG": "builtin"}
# These need Linux's own headers or x86's ports, or are not C++.
FOREIGN = {"sys/kd.h", "sys/vt.h", "sys/soundcard.h", "sys/io.h", "stdnoreturn.h"}


def includes(folder, *patterns):
    paths = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    names = sorted({path.relative_to(folder).as_posix() for path in paths} - FOREIGN)
    assert len(names) > 100
    return "".join(f"#include <{name}>\n" for name in names)


@pytest.mark.parametrize("name", ["all.c", "all.cpp", "all.cu"])
def test_all_headers_compile_together(project, name):
    source = includes(zig_lib() / "libc/include/generic-musl", "*.h", "sys/*.h")
    flags = ["-w"]
    if name != "all.c":
        source += includes(zig_lib() / "libcxx/include", "[a-z]*")
        flags += ["-std=c++23"]
    project.compile(name, "#include <gpuintrin.h>\n" + source, "--arch", "80", "--", *flags)


@pytest.mark.parametrize("flags", [[], ["-ffreestanding"]])
def test_types_are_the_targets(project, flags):
    source = """
    #include <sys/types.h>
    #include <float.h>
    #include <inttypes.h>
    #include <limits.h>
    _Static_assert(LDBL_MANT_DIG == 53 && sizeof(long double) == 8, "");
    _Static_assert(CHAR_MIN < 0 && SIZE_MAX == ULONG_MAX && sizeof(off_t) == 8, "");
    """
    project.compile("types.c", source, "--", "-Werror", *flags, env=BUILTIN)


@pytest.mark.parametrize("name", ["own.c", "own.cpp"])
@pytest.mark.parametrize("option", ["-I", "-isystem"])
def test_a_users_header_wins(project, name, option):
    project.write("mine/stdio.h", "enum { MINE };")
    project.compile(name, "#include <stdio.h>\nint n = MINE;", "--", option, "mine")


@pytest.mark.parametrize("name", ["bare.c", "bare.cpp", "bare.cu"])
def test_without_the_library_no_header_of_ours_or_the_hosts_is_seen(project, name):
    source = """
    #include <gpuintrin.h>
    #if __has_include(<stdio.h>) || __has_include(<vector>)
    #error leaked
    #endif
    """
    project.compile(name, source, "--arch", "80", "--", "-nostdlibinc", "-ffreestanding")


def test_nostdincxx_hides_only_the_cxx_library(project):
    source = "#include <math.h>\n#if __has_include(<vector>)\n#error leaked\n#endif"
    project.compile("own.cpp", source, "--", "-nostdinc++", "-Werror")


LANES = """
#include <gpuintrin.h>
#ifdef __cplusplus
extern "C"
#endif
__gpu_kernel void k(double *out, uint32_t lanes) {
  uint32_t lane = __gpu_lane_id();
  if (!(lanes >> lane & 1)) return;
  out += 12 * __gpu_thread_id(__GPU_X_DIM);
  *out++ = __gpu_num_threads_x() + __gpu_num_blocks(__GPU_Y_DIM) + __gpu_num_lanes();
  *out++ = __gpu_is_first_in_lane(lanes);
  *out++ = __gpu_ballot(lanes, lane % 2);
  *out++ = __gpu_read_first_lane_f64(lanes, lane + 0.5);
  *out++ = __gpu_shuffle_idx_u64(lanes, 4, (uint64_t)lane << 33, 32);
  *out++ = __gpu_lane_scan_u32(lanes, lane);
  *out++ = __gpu_lane_scan_f32(lanes, lane + 0.5f);
  *out++ = __gpu_lane_sum_u64(lanes, (uint64_t)lane << 33);
  *out++ = __gpu_match_any_u32(lanes, lane / 8);
  *out++ = __gpu_match_all_u64(lanes, 7);
  *out++ = __gpu_match_all_u32(lanes, lane);
  *out++ = __gpu_is_ptr_private(&lane) + 2 * __gpu_is_ptr_local(out);
}
"""


@pytest.mark.parametrize("compiler", ["builtin", ""])
@pytest.mark.parametrize(("name", "arch"), [("k.c", []), ("k.cpp", ["--arch", "80"])])
def test_gpuintrin(project, name, arch, compiler):
    image = project.link(
        "k.fatbin", project.compile(name, LANES, *arch, env={"PTXTOOL_CLANG": compiler})
    )
    for mask in (0xFFFFFFFF, 0x80F00F14):
        lanes = [lane for lane in range(32) if mask >> lane & 1]
        out = array("d", bytes(8 * 12 * 32))
        launch(image, "k", out, mask, block=32)
        for count, (lane, scan) in enumerate(zip(lanes, accumulate(lanes), strict=True), 1):
            assert list(out[12 * lane : 12 * lane + 12]) == [
                *(65, lane == lanes[0], mask & 0xAAAAAAAA, lanes[0] + 0.5, 4 << 33),
                *(scan, scan + count / 2, sum(lanes) << 33),
                *(mask & 0xFF << lane // 8 * 8, mask, 0, 1),
            ]


@pytest.mark.parametrize(("name", "standard"), [("old.c", "c89"), ("old.cpp", "c++11")])
def test_strict_old_code_gets_no_warning(project, name, standard):
    source = """
    #include <assert.h>
    #include <errno.h>
    #include <gpuintrin.h>
    #include <math.h>
    #include <stdio.h>
    int odd(double d) {
      assert(!errno);
      return isnan(d) || isinf(d) || signbit(d) || printf("%d", fpclassify(d) == FP_ZERO);
    }
    """
    strict = ["-pedantic", "-Wall", "-Wextra", "-Wundef", "-Werror", f"-std={standard}"]
    project.compile(name, source, "--", *strict, env=BUILTIN)


def test_a_kernel_may_declare_printf_itself(project):
    source = """#include <cstdio>
    extern "C" __device__ int printf(const char *, ...);
    __global__ void k(void **p) { printf("%p", *p); std::printf("!"); }"""
    ptx = project.link("k.ptx", project.compile("k.cu", source)).read_text()
    assert ptx.count(", vprintf, (") == 2
