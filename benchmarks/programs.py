"""Programs unlike workload.py's, so that the link is not tuned to one shape."""

import random
from pathlib import Path

_TEMPLATES = """\
#pragma once
template <class T, int N> struct Vec {
  T v[N];
  template <class F> static Vec make(F f) { Vec r; for (int i = 0; i < N; i++) r.v[i] = f(i); return r; }
  Vec operator+(const Vec &o) const { return make([&](int i) { return v[i] + o.v[i]; }); }
  Vec operator*(T s) const { return make([&](int i) { return v[i] * s; }); }
  T dot(const Vec &o) const { T s = 0; for (int i = 0; i < N; i++) s += v[i] * o.v[i]; return s; }
};
template <class T, int N> struct Mat {
  Vec<T, N> row[N];
  Vec<T, N> operator*(const Vec<T, N> &x) const {
    return Vec<T, N>::make([&](int i) { return row[i].dot(x); });
  }
};
template <int Steps, class M, class V> V iterate(const M &m, V x) {
  if constexpr (Steps == 0) return x; else return iterate<Steps - 1>(m, m * x + x * 3);
}
template <class T, class Less> void sort(T *a, int n, Less less) {
  for (int gap = n / 2; gap; gap /= 2)
    for (int i = gap; i < n; i++)
      for (int j = i; j >= gap && less(a[j], a[j - gap]); j -= gap) {
        T t = a[j]; a[j] = a[j - gap]; a[j - gap] = t;
      }
}
template <class T> struct Filter { virtual T apply(T) const = 0; };
template <class T, int K> struct Scale : Filter<T> { T apply(T x) const override { return x * K; } };
template <class T> T smooth(const Filter<T> &filter, const T *values, int count);
"""
_SMOOTH = """\
#include "templates.h"
template <class T> T smooth(const Filter<T> &filter, const T *values, int count) {
  T total = 0;
  for (int i = 0; i < count; i++) total += filter.apply(values[i]);
  return total;
}
template float smooth(const Filter<float> &, const float *, int);
template double smooth(const Filter<double> &, const double *, int);
template int smooth(const Filter<int> &, const int *, int);
"""


def templates(folder: Path, files: int = 16) -> None:
    """Each file has three kernels, which instantiate the same templates as other files do."""
    (folder / "templates.h").write_text(_TEMPLATES)
    (folder / "smooth.cpp").write_text(_SMOOTH)
    for file in range(files):
        n, text = 3 + file % 4, '#include "templates.h"\n'
        for t in ("float", "double", "int"):
            text += f"""
extern "C" __attribute__((nvptx_kernel))
void k{file}_{t}(const Mat<{t}, {n}> *m, Vec<{t}, {n}> *x, {t} *out, int count) {{
  int i = __nvvm_read_ptx_sreg_tid_x();
  auto y = iterate<{2 + file % 3}>(m[i], x[i]);
  sort(x, count, [&](const auto &a, const auto &b) {{ return a.dot(y) < b.dot(y); }});
  out[i] = smooth(Scale<{t}, {2 + file}>(), y.v, {n});
}}"""
        (folder / f"k{file}.cpp").write_text(text)


def library(folder: Path, members: int = 1000) -> None:
    """A function in each file, as GPU libc has it, and a test that needs about twenty."""
    rng = random.Random(1)
    for number in range(members):
        callee = rng.randrange(number // 8) if number >= 16 else None
        declaration = "" if callee is None else f"long f{callee}(const char *, long);\n"
        result = "h" if callee is None else f"h & 1 ? f{callee}(s, h) : h"
        (folder / f"member{number}.c").write_text(
            f"{declaration}long f{number}(const char *s, long h) {{\n"
            f"  for (; *s; s++) h = h * {rng.randrange(3, 999)} + (*s ^ h >> {rng.randrange(1, 30)});\n"
            f"  return {result};\n}}\n"
        )
    used = rng.sample(range(members), 8)
    declarations = "".join(f"long f{n}(const char *, long);\n" for n in used)
    calls = "".join(f"  *p = f{n}(s, *p);\n" for n in used)
    kernel = "__attribute__((nvptx_kernel)) void test(const char *s, long *p)"
    (folder / "test.c").write_text(f"{declarations}{kernel} {{\n{calls}}}\n")


def one_line(folder: Path) -> None:
    (folder / "k.c").write_text("__attribute__((nvptx_kernel)) void k(int *p) { *p = 1; }\n")
