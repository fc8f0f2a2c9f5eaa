// float4, make_float4 and their kin, aligned as CUDA aligns them.
#pragma once

#define __PTX_VECTORS(name, T)                                                        \
  struct name##1 { T x; };                                                            \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                \
  struct name##3 { T x, y, z; };                                                      \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };     \
  __PTX_ANYWHERE static constexpr name##1 make_##name##1(T x) { return {x}; }         \
  __PTX_ANYWHERE static constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
  __PTX_ANYWHERE static constexpr name##3 make_##name##3(T x, T y, T z) {             \
    return {x, y, z};                                                                 \
  }                                                                                   \
  __PTX_ANYWHERE static constexpr name##4 make_##name##4(T x, T y, T z, T w) {        \
    return {x, y, z, w};                                                              \
  }
__PTX_VECTORS(char, signed char)
__PTX_VECTORS(uchar, unsigned char)
__PTX_VECTORS(short, short)
__PTX_VECTORS(ushort, unsigned short)
__PTX_VECTORS(int, int)
__PTX_VECTORS(uint, unsigned)
__PTX_VECTORS(long, long)
__PTX_VECTORS(ulong, unsigned long)
__PTX_VECTORS(longlong, long long)
__PTX_VECTORS(ulonglong, unsigned long long)
__PTX_VECTORS(float, float)
__PTX_VECTORS(double, double)
#undef __PTX_VECTORS

struct dim3 {
  unsigned x, y, z;
  __PTX_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  __PTX_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __PTX_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};

// nvcc's users get these from glibc.
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
