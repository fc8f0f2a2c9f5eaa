// atomicAdd and its kin: relaxed, as in CUDA, and each with a _block and a _system form.
//
// The plain form is a compiler builtin, so that the optimiser can find the address space. clang drops
// the scope of those builtins, so the scoped forms name their instruction.
#pragma once

#define __PTX_ATOMIC_IN(scope, name, T, instruction, reg)                                   \
  __PTX_INLINE T name(T *address, T value) {                                                \
    T old;                                                                                  \
    asm volatile("atom." scope "." instruction " %0, [%1], %2;"                             \
                 : "=" reg(old) : "l"(address), reg(value) : "memory");                     \
    return old;                                                                             \
  }
#define __PTX_ATOMIC(name, T, builtin, instruction, reg)          \
  __PTX_INLINE T name(T *address, T value) {                      \
    return builtin(address, value, __ATOMIC_RELAXED);             \
  }                                                               \
  __PTX_ATOMIC_IN("cta", name##_block, T, instruction, reg)       \
  __PTX_ATOMIC_IN("sys", name##_system, T, instruction, reg)

#define __PTX_ATOMIC_INTEGERS(name, builtin, op, when_signed, when_unsigned)  \
  __PTX_ATOMIC(name, int, builtin, op when_signed "32", "r")                  \
  __PTX_ATOMIC(name, unsigned, builtin, op when_unsigned "32", "r")           \
  __PTX_ATOMIC(name, long long, builtin, op when_signed "64", "l")            \
  __PTX_ATOMIC(name, unsigned long long, builtin, op when_unsigned "64", "l")
__PTX_ATOMIC_INTEGERS(atomicAdd, __atomic_fetch_add, "add", ".u", ".u")
__PTX_ATOMIC_INTEGERS(atomicMin, __atomic_fetch_min, "min", ".s", ".u")
__PTX_ATOMIC_INTEGERS(atomicMax, __atomic_fetch_max, "max", ".s", ".u")
__PTX_ATOMIC_INTEGERS(atomicAnd, __atomic_fetch_and, "and", ".b", ".b")
__PTX_ATOMIC_INTEGERS(atomicOr, __atomic_fetch_or, "or", ".b", ".b")
__PTX_ATOMIC_INTEGERS(atomicXor, __atomic_fetch_xor, "xor", ".b", ".b")
__PTX_ATOMIC_INTEGERS(atomicExch, __atomic_exchange_n, "exch", ".b", ".b")

#define __ptx_exchange_float(address, value, order) \
  __builtin_bit_cast(float, __atomic_exchange_n((int *)address, __builtin_bit_cast(int, value), order))
#define __ptx_increment(...) __scoped_atomic_fetch_uinc(__VA_ARGS__, __MEMORY_SCOPE_DEVICE)
#define __ptx_decrement(...) __scoped_atomic_fetch_udec(__VA_ARGS__, __MEMORY_SCOPE_DEVICE)
__PTX_ATOMIC(atomicAdd, float, __atomic_fetch_add, "add.f32", "f")
__PTX_ATOMIC(atomicAdd, double, __atomic_fetch_add, "add.f64", "d")
__PTX_ATOMIC(atomicExch, float, __ptx_exchange_float, "exch.b32", "f")
__PTX_ATOMIC(atomicInc, unsigned, __ptx_increment, "inc.u32", "r")
__PTX_ATOMIC(atomicDec, unsigned, __ptx_decrement, "dec.u32", "r")

#define __PTX_ATOMIC_SUB(scope, T) \
  __PTX_INLINE T atomicSub##scope(T *address, T value) { return atomicAdd##scope(address, T(0u - value)); }
__PTX_ATOMIC_SUB(, int)
__PTX_ATOMIC_SUB(, unsigned)
__PTX_ATOMIC_SUB(_block, int)
__PTX_ATOMIC_SUB(_block, unsigned)
__PTX_ATOMIC_SUB(_system, int)
__PTX_ATOMIC_SUB(_system, unsigned)

// LLVM does keep the scope of a compare-and-swap, and the system's holds for a block too.
#define __PTX_ATOMIC_CAS_AS(name, T)                                                            \
  __PTX_INLINE T name(T *address, T expected, T value) {                                        \
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                            \
  }
#define __PTX_ATOMIC_CAS(T)             \
  __PTX_ATOMIC_CAS_AS(atomicCAS, T)     \
  __PTX_ATOMIC_CAS_AS(atomicCAS_block, T) \
  __PTX_ATOMIC_CAS_AS(atomicCAS_system, T)
__PTX_ATOMIC_CAS(unsigned short)
__PTX_ATOMIC_CAS(int)
__PTX_ATOMIC_CAS(unsigned)
__PTX_ATOMIC_CAS(unsigned long long)

#undef __PTX_ATOMIC_IN
#undef __PTX_ATOMIC
#undef __PTX_ATOMIC_INTEGERS
#undef __PTX_ATOMIC_SUB
#undef __PTX_ATOMIC_CAS_AS
#undef __PTX_ATOMIC_CAS
#undef __ptx_exchange_float
#undef __ptx_increment
#undef __ptx_decrement
