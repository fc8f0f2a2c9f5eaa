// atomicAdd and its kin: relaxed, as in CUDA, and each with a _block and a _system form.
//
// clang gives every atomic builtin the scope of the system. That is free in shared memory, but in
// global memory a narrower scope has to name its instruction. The test for it usually folds away.
#pragma once

#define __PTX_ATOMIC_IN(scope, name, T, builtin, instruction, reg)                      \
  __PTX_INLINE T name(T *address, T value) {                                            \
    if (!__isGlobal(address)) return builtin(address, value, __ATOMIC_RELAXED);         \
    asm volatile("atom" scope ".global." instruction " %0, [%1], %0;"                   \
                 : "+" reg(value) : "l"(__cvta_generic_to_global(address)) : "memory"); \
    return value;                                                                       \
  }
#define __PTX_ATOMIC(name, T, builtin, instruction, reg)              \
  __PTX_ATOMIC_IN("", name, T, builtin, instruction, reg)             \
  __PTX_ATOMIC_IN(".cta", name##_block, T, builtin, instruction, reg) \
  __PTX_INLINE T name##_system(T *address, T value) {                 \
    return builtin(address, value, __ATOMIC_RELAXED);                 \
  }

#define __PTX_ATOMIC_INTEGERS(name, builtin, op, when_signed, when_unsigned) \
  __PTX_ATOMIC(name, int, builtin, op when_signed "32", "r")                 \
  __PTX_ATOMIC(name, unsigned, builtin, op when_unsigned "32", "r")          \
  __PTX_ATOMIC(name, long long, builtin, op when_signed "64", "l")           \
  __PTX_ATOMIC(name, unsigned long long, builtin, op when_unsigned "64", "l")
__PTX_ATOMIC_INTEGERS(atomicAdd, __atomic_fetch_add, "add", ".u", ".u")
__PTX_ATOMIC_INTEGERS(atomicMin, __atomic_fetch_min, "min", ".s", ".u")
__PTX_ATOMIC_INTEGERS(atomicMax, __atomic_fetch_max, "max", ".s", ".u")
__PTX_ATOMIC_INTEGERS(atomicAnd, __atomic_fetch_and, "and", ".b", ".b")
__PTX_ATOMIC_INTEGERS(atomicOr, __atomic_fetch_or, "or", ".b", ".b")
__PTX_ATOMIC_INTEGERS(atomicXor, __atomic_fetch_xor, "xor", ".b", ".b")
__PTX_ATOMIC_INTEGERS(atomicExch, __atomic_exchange_n, "exch", ".b", ".b")

#define __ptx_exchange_float(address, value, order) \
  __int_as_float(__atomic_exchange_n((int *)address, __float_as_int(value), order))
#define __ptx_increment(...) __scoped_atomic_fetch_uinc(__VA_ARGS__, __MEMORY_SCOPE_SYSTEM)
#define __ptx_decrement(...) __scoped_atomic_fetch_udec(__VA_ARGS__, __MEMORY_SCOPE_SYSTEM)
__PTX_ATOMIC(atomicAdd, float, __atomic_fetch_add, "add.f32", "f")
__PTX_ATOMIC(atomicAdd, double, __atomic_fetch_add, "add.f64", "d")
__PTX_ATOMIC(atomicExch, float, __ptx_exchange_float, "exch.b32", "f")
__PTX_ATOMIC(atomicInc, unsigned, __ptx_increment, "inc.u32", "r")
__PTX_ATOMIC(atomicDec, unsigned, __ptx_decrement, "dec.u32", "r")

#define __PTX_ATOMIC_SUB(scope, T)                       \
  __PTX_INLINE T atomicSub##scope(T *address, T value) { \
    return atomicAdd##scope(address, T(0u - value));     \
  }
#define __PTX_ATOMIC_CAS_ANYWHERE(name, T)                                          \
  __PTX_INLINE T name(T *address, T expected, T value) {                            \
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, \
                                __ATOMIC_RELAXED);                                  \
    return expected;                                                                \
  }
#define __PTX_ATOMIC_CAS_IN(scope, name, T, bits, reg)                             \
  __PTX_INLINE T name(T *address, T expected, T value) {                           \
    if (!__isGlobal(address)) return atomicCAS_system(address, expected, value);   \
    asm volatile("atom" scope ".global.cas.b" bits " %0, [%1], %0, %2;"            \
                 : "+" reg(expected)                                               \
                 : "l"(__cvta_generic_to_global(address)), reg(value) : "memory"); \
    return expected;                                                               \
  }
#define __PTX_ATOMIC_CAS(T, bits, reg)             \
  __PTX_ATOMIC_CAS_ANYWHERE(atomicCAS_system, T)   \
  __PTX_ATOMIC_CAS_IN("", atomicCAS, T, bits, reg) \
  __PTX_ATOMIC_CAS_IN(".cta", atomicCAS_block, T, bits, reg)

__PTX_ATOMIC_SUB(, int)
__PTX_ATOMIC_SUB(, unsigned)
__PTX_ATOMIC_SUB(_block, int)
__PTX_ATOMIC_SUB(_block, unsigned)
__PTX_ATOMIC_SUB(_system, int)
__PTX_ATOMIC_SUB(_system, unsigned)
__PTX_ATOMIC_CAS(int, "32", "r")
__PTX_ATOMIC_CAS(unsigned, "32", "r")
__PTX_ATOMIC_CAS(unsigned long long, "64", "l")
__PTX_ATOMIC_CAS_ANYWHERE(atomicCAS, unsigned short)

#undef __PTX_ATOMIC_IN
#undef __PTX_ATOMIC
#undef __PTX_ATOMIC_INTEGERS
#undef __PTX_ATOMIC_SUB
#undef __PTX_ATOMIC_CAS_ANYWHERE
#undef __PTX_ATOMIC_CAS_IN
#undef __PTX_ATOMIC_CAS
#undef __ptx_exchange_float
#undef __ptx_increment
#undef __ptx_decrement
