// Saves one context and continues in another, with both as the first two arguments there.
// It is inlined into code for any processor, so it names the registers of every extension.
#pragma once
#include "records.h"

#define EIGHT(stem) stem "0", stem "1", stem "2", stem "3", stem "4", stem "5", stem "6", stem "7"
#define TEN(stem) EIGHT(stem), stem "8", stem "9"

#if defined(__x86_64__)
#define RETURN_ADDRESS_SIZE 8

INLINE void switch_context(Context *from, Context *to) {
  asm volatile(
      "lea 1f(%%rip), %%rax; mov %%rsp, (%0); mov %%rax, 8(%0); mov %%rbp, 16(%0);"
      "mov (%1), %%rsp; mov 16(%1), %%rbp; jmp *8(%1); 1:"
      : "+D"(from), "+S"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", TEN("r1"), TEN("r2"), "r30", "r31", TEN("xmm"),
        TEN("xmm1"), TEN("xmm2"), "xmm30", "xmm31", EIGHT("k"), "cc", "memory");
}
#else
#define RETURN_ADDRESS_SIZE 0

INLINE void switch_context(Context *from, Context *to) {
  register Context *first asm("x0") = from, *second asm("x1") = to;
  asm volatile(
      "mov x9, sp \n adr x10, 1f \n stp x9, x10, [x0] \n str x29, [x0, 16] \n"
      "ldp x9, x10, [x1] \n ldr x29, [x1, 16] \n mov sp, x9 \n br x10 \n 1:"
      : "+r"(first), "+r"(second)
      :
      : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", TEN("x1"), EIGHT("x2"), "x28", "lr",
        TEN("v"), TEN("v1"), TEN("v2"), "v30", "v31", TEN("p"), "p10", "p11", "p12", "p13", "p14",
        "p15", "cc", "memory");
}
#endif
