// What __half and __nv_bfloat16 share. One is a scalar and Two a pair; Native is clang's own type,
// whose arithmetic LLVM widens to float on a GPU that has no instruction for it.
#pragma once

#define __PTX_NARROW __PTX_ANYWHERE static inline

template <bool> struct __ptx_only_if;
template <> struct __ptx_only_if<true> { typedef void type; };

#define __PTX_NARROW_OPERATOR(One, Two, op, name)                                            \
  __PTX_NARROW One operator op(One a, One b) { return a.__value op b.__value; }              \
  __PTX_NARROW Two operator op(Two a, Two b) { return Two::__of(a.__pair() op b.__pair()); } \
  __PTX_NARROW One &operator op##=(One &a, One b) { return a = a op b; }                     \
  __PTX_NARROW Two &operator op##=(Two &a, Two b) { return a = a op b; }                     \
  __PTX_NARROW One __h##name(One a, One b) { return a op b; }

#define __PTX_NARROW_COMPARISON(One, Two, op, name)                              \
  __PTX_NARROW bool operator op(One a, One b) { return a.__value op b.__value; } \
  __PTX_NARROW bool __h##name(One a, One b) { return a op b; }                   \
  __PTX_NARROW Two __h##name##2(Two a, Two b) { return {float(a.x op b.x), float(a.y op b.y)}; }

#define __PTX_NARROW_EXTREME(One, Two, name)                                     \
  __PTX_NARROW One __h##name(One a, One b) {                                     \
    return __builtin_elementwise_##name##num(a.__value, b.__value);              \
  }                                                                              \
  __PTX_NARROW Two __h##name##2(Two a, Two b) {                                  \
    return Two::__of(__builtin_elementwise_##name##num(a.__pair(), b.__pair())); \
  }

#define __PTX_NARROW_IN_FLOAT(One, Two, name, expression)             \
  __PTX_INLINE One h##name(One a) { float x = a; return expression; } \
  __PTX_INLINE Two h2##name(Two a) { return {h##name(a.x), h##name(a.y)}; }

#define __PTX_NARROW_SHUFFLE(One, Two, name, Lane)                                           \
  __PTX_INLINE Two name(unsigned mask, Two value, Lane lane, int width = 32) {               \
    return __builtin_bit_cast(Two, name(mask, __builtin_bit_cast(int, value), lane, width)); \
  }                                                                                          \
  __PTX_INLINE One name(unsigned mask, One value, Lane lane, int width = 32) {               \
    return name(mask, Two(value, value), lane, width).x;                                     \
  }

#define __PTX_NARROW_TYPES(One, Two, Native)                                           \
  struct One {                                                                         \
    Native __value;                                                                    \
    One() = default;                                                                   \
    template <class T, class = typename __ptx_only_if<__is_arithmetic(T)>::type>       \
    __PTX_ANYWHERE constexpr One(T value) : __value(Native(value)) {}                  \
    __PTX_ANYWHERE constexpr operator float() const { return __value; }                \
  };                                                                                   \
  struct __align__(4) Two {                                                            \
    typedef Native __Pair __attribute__((ext_vector_type(2)));                         \
    One x, y;                                                                          \
    Two() = default;                                                                   \
    __PTX_ANYWHERE constexpr Two(One x, One y) : x(x), y(y) {}                         \
    __PTX_ANYWHERE __Pair __pair() const { return __builtin_bit_cast(__Pair, *this); } \
    __PTX_NARROW Two __of(__Pair pair) { return __builtin_bit_cast(Two, pair); }       \
  };

#define __PTX_NARROW_CONVERSIONS(One, Two, one, two)                                       \
  __PTX_NARROW One __float2##one(float a) { return a; }                                    \
  __PTX_NARROW One __float2##one##_rn(float a) { return a; }                               \
  __PTX_NARROW One __double2##one(double a) { return a; }                                  \
  __PTX_NARROW One __int2##one##_rn(int a) { return a; }                                   \
  __PTX_NARROW float __##one##2float(One a) { return a; }                                  \
  __PTX_INLINE int __##one##2int_rn(One a) { return __float2int_rn(a); }                   \
  __PTX_INLINE int __##one##2int_rz(One a) { return __float2int_rz(a); }                   \
  __PTX_NARROW short __##one##_as_short(One a) { return __builtin_bit_cast(short, a); }    \
  __PTX_NARROW ushort __##one##_as_ushort(One a) { return __builtin_bit_cast(ushort, a); } \
  __PTX_NARROW One __short_as_##one(short a) { return __builtin_bit_cast(One, a); }        \
  __PTX_NARROW One __ushort_as_##one(ushort a) { return __builtin_bit_cast(One, a); }      \
  __PTX_NARROW Two make_##two(One x, One y) { return {x, y}; }                             \
  __PTX_NARROW Two __halves2##two(One x, One y) { return {x, y}; }                         \
  __PTX_NARROW Two __##one##2##two(One a) { return {a, a}; }                               \
  __PTX_NARROW Two __float2##two##_rn(float a) { return {a, a}; }                          \
  __PTX_NARROW Two __floats2##two##_rn(float x, float y) { return {x, y}; }                \
  __PTX_NARROW Two __float22##two##_rn(float2 a) { return {a.x, a.y}; }                    \
  __PTX_NARROW float2 __##two##2float2(Two a) { return {a.x, a.y}; }                       \
  __PTX_NARROW One __low2##one(Two a) { return a.x; }                                      \
  __PTX_NARROW One __high2##one(Two a) { return a.y; }                                     \
  __PTX_NARROW float __low2float(Two a) { return a.x; }                                    \
  __PTX_NARROW float __high2float(Two a) { return a.y; }                                   \
  __PTX_NARROW Two __lowhigh2highlow(Two a) { return {a.y, a.x}; }

#define __PTX_NARROW_ARITHMETIC(One, Two)                                                      \
  __PTX_NARROW_OPERATOR(One, Two, +, add) __PTX_NARROW_OPERATOR(One, Two, -, sub)              \
  __PTX_NARROW_OPERATOR(One, Two, *, mul) __PTX_NARROW_OPERATOR(One, Two, /, div)              \
  __PTX_NARROW_COMPARISON(One, Two, ==, eq) __PTX_NARROW_COMPARISON(One, Two, <, lt)           \
  __PTX_NARROW_COMPARISON(One, Two, <=, le) __PTX_NARROW_COMPARISON(One, Two, >, gt)           \
  __PTX_NARROW_COMPARISON(One, Two, >=, ge)                                                    \
  __PTX_NARROW bool operator!=(One a, One b) { return !(a == b); }                             \
  __PTX_NARROW bool __hne(One a, One b) { return a < b || a > b; }                             \
  __PTX_NARROW bool __hisnan(One a) { return a != a; }                                         \
  __PTX_NARROW One operator-(One a) { return -a.__value; }                                     \
  __PTX_NARROW Two operator-(Two a) { return Two::__of(-a.__pair()); }                         \
  __PTX_NARROW One __hneg(One a) { return -a; }                                                \
  __PTX_NARROW Two __hneg2(Two a) { return -a; }                                               \
  __PTX_NARROW Two __hadd2(Two a, Two b) { return a + b; }                                     \
  __PTX_NARROW Two __hsub2(Two a, Two b) { return a - b; }                                     \
  __PTX_NARROW Two __hmul2(Two a, Two b) { return a * b; }                                     \
  __PTX_NARROW Two __h2div(Two a, Two b) { return a / b; }                                     \
  __PTX_NARROW One __habs(One a) { return __builtin_elementwise_abs(a.__value); }              \
  __PTX_NARROW Two __habs2(Two a) { return Two::__of(__builtin_elementwise_abs(a.__pair())); } \
  __PTX_NARROW_EXTREME(One, Two, min) __PTX_NARROW_EXTREME(One, Two, max)                      \
  __PTX_INLINE One __hfma(One a, One b, One c) {                                               \
    return __builtin_elementwise_fma(a.__value, b.__value, c.__value);                         \
  }                                                                                            \
  __PTX_INLINE Two __hfma2(Two a, Two b, Two c) {                                              \
    return Two::__of(__builtin_elementwise_fma(a.__pair(), b.__pair(), c.__pair()));           \
  }

#define __PTX_NARROW_FLOAT(One, Two, Native, one, two)                             \
  __PTX_NARROW_TYPES(One, Two, Native)                                             \
  __PTX_NARROW_CONVERSIONS(One, Two, one, two)                                     \
  __PTX_NARROW_ARITHMETIC(One, Two)                                                \
  __PTX_NARROW_IN_FLOAT(One, Two, sqrt, sqrtf(x))                                  \
  __PTX_NARROW_IN_FLOAT(One, Two, rcp, 1 / x)                                      \
  __PTX_NARROW_IN_FLOAT(One, Two, rsqrt, rsqrtf(x))                                \
  __PTX_NARROW_IN_FLOAT(One, Two, exp, expf(x))                                    \
  __PTX_NARROW_IN_FLOAT(One, Two, exp2, exp2f(x))                                  \
  __PTX_NARROW_IN_FLOAT(One, Two, log, logf(x))                                    \
  __PTX_NARROW_IN_FLOAT(One, Two, log2, log2f(x))                                  \
  __PTX_NARROW_IN_FLOAT(One, Two, sin, sinf(x))                                    \
  __PTX_NARROW_IN_FLOAT(One, Two, cos, cosf(x))                                    \
  __PTX_NARROW_IN_FLOAT(One, Two, tanh, tanhf(x))                                  \
  __PTX_NARROW_IN_FLOAT(One, Two, floor, floorf(x))                                \
  __PTX_NARROW_IN_FLOAT(One, Two, ceil, ceilf(x))                                  \
  __PTX_NARROW_IN_FLOAT(One, Two, rint, rintf(x))                                  \
  __PTX_NARROW_IN_FLOAT(One, Two, trunc, truncf(x))                                \
  __PTX_NARROW_SHUFFLE(One, Two, __shfl_sync, int)                                 \
  __PTX_NARROW_SHUFFLE(One, Two, __shfl_xor_sync, int)                             \
  __PTX_NARROW_SHUFFLE(One, Two, __shfl_up_sync, unsigned)                         \
  __PTX_NARROW_SHUFFLE(One, Two, __shfl_down_sync, unsigned)                       \
  __PTX_INLINE One atomicAdd(One *address, One value) {                            \
    return __atomic_fetch_add(&address->__value, value.__value, __ATOMIC_RELAXED); \
  }                                                                                \
  __PTX_INLINE Two atomicAdd(Two *address, Two value) {                            \
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};     \
  }
