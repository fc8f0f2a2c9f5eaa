// Saves one context and continues in another, with both as the first two arguments there.
// It is always inlined: with no call in between, the processor predicts each thread's return.
#pragma once
#include "records.h"

#if defined(__x86_64__)
#define RETURN_ADDRESS_SIZE 8

INLINE void switch_context(Context *from, Context *to) {
  asm volatile("lea 1f(%%rip), %%rax; mov %%rsp, (%0); mov %%rax, 8(%0); mov %%rbp, 16(%0);"
               "mov (%1), %%rsp; mov 16(%1), %%rbp; jmp *8(%1); 1:"
               : "+D"(from), "+S"(to)
               :
               : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                 "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                 "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}
#else
#define RETURN_ADDRESS_SIZE 0

INLINE void switch_context(Context *from, Context *to) {
  register Context *first asm("x0") = from, *second asm("x1") = to;
  asm volatile("mov x9, sp \n adr x10, 1f \n stp x9, x10, [x0] \n str x29, [x0, 16] \n"
               "ldp x9, x10, [x1] \n ldr x29, [x1, 16] \n mov sp, x9 \n br x10 \n 1:"
               : "+r"(first), "+r"(second)
               :
               : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                 "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
                 "x27", "x28", "lr", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9",
                 "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21",
                 "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
}
#endif
