# Further members of each kind of hazard. test_cases.py explains the keys.

- name: name-keywords-of-loc
  sources:
    k.c: |
      static int function_name, inlined_at, $, retval0, __local_depot0, func_retval0;
      KERNEL void k(int **p) {
        p[0] = &function_name; p[1] = &inlined_at; p[2] = &$;
        p[3] = &retval0; p[4] = &__local_depot0; p[5] = &func_retval0;
      }

- name: name-exported-like-a-parameter
  sources:
    k.c: |
      int param0 = 7;
      __attribute__((noinline)) int get(int *p) { return *p + param0; }
      KERNEL void k(int *p) { *p = get(&param0); }
  right_ptx: ['\.visible \.global .* param0 = 7', '(mov|ld\.global)\.b\d+.*\bparam0[];]']

- name: name-exported-non-ascii-warns
  sources:
    k.c: |
      int größe = 3;
      KERNEL void k(int *p) { *p = größe; }
  must_mention: [warning, größe]

- name: name-exported-on-demand-is-refused
  sources:
    k.c: |
      int größe = 3;
      KERNEL void k(int *p) { *p = größe; }
  link_flags: [--export, größe]
  expect: refuses
  must_mention: [größe]

- name: name-reserved-kernel
  sources: {k.c: "KERNEL void WARP_SZ(void) {}"}
  expect: refuses
  must_mention: [WARP_SZ]

- name: name-own-malloc-address
  sources:
    k.c: |
      static char heap[64];
      __attribute__((noinline)) void *malloc(unsigned long n) { return heap + n; }
      KERNEL void k(void **p) { *p = (void *)malloc; }

- name: name-odd-bytes
  sources:
    k.ll: |
      @"a b;\22c\FF" = internal global i32 1
      @"0" = internal global i32 2
      @0 = internal global i32 3
      @"%r1" = internal global i32 4
      define ptx_kernel void @k(ptr %p) {
        store volatile ptr @"a b;\22c\FF", ptr %p
        store volatile ptr @"0", ptr %p
        store volatile ptr @0, ptr %p
        store volatile ptr @"%r1", ptr %p
        ret void
      }

- name: alias-exported-variable-warns
  sources:
    k.c: |
      int storage = 3;
      extern int view __attribute__((alias("storage")));
      KERNEL void k(int *p) { *p = view; }
  must_mention: [warning, view]

- name: alias-names-a-static-variable
  sources:
    k.c: |
      static int storage = 3;
      extern int view __attribute__((alias("storage")));
      KERNEL void k(int *p) { *p = view; }
  right_ptx: ['\.visible \.global .* view = 3']

- name: alias-second-kernel-name
  sources:
    k.ll: |
      @other = alias void (), ptr @k
      define ptx_kernel void @k() { ret void }
  expect: refuses
  must_mention: [other]

- name: alias-ifunc
  sources:
    k.ll: |
      @f = ifunc void (), ptr @pick
      define ptr @pick() { ret ptr null }
      define ptx_kernel void @k() {
        call void @f()
        ret void
      }
  expect: refuses
  must_mention: [ifunc]

- name: init-difference-of-addresses
  sources:
    k.ll: |
      @a = global i32 0
      @b = global i32 0
      @gap = global i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))
      define ptx_kernel void @k() { ret void }
  expect: refuses
  must_mention: [gap]

- name: init-constant-table-of-shared-addresses
  sources:
    k.c: |
      #define SHARED __attribute__((address_space(3)))
      __attribute__((loader_uninitialized)) SHARED int a[8], b[8];
      static SHARED int *const table[] = {a, b};
      KERNEL void k(int *p, int i) { table[i][0] = 1; table[1][1] = 2; *p = a[i]; }

- name: init-destructor
  sources:
    k.c: |
      int done;
      __attribute__((destructor)) static void finish(void) { done = 1; }
      KERNEL void k(void) {}
  expect: refuses
  must_mention: [destructor, finish]

- name: init-object-with-idle-destructor
  sources:
    k.cpp: |
      struct Base { int v; Base(int x) { v = 0; for (int i = 0; i < 3; i++) v += x; } virtual ~Base() {} };
      Base base(14);
      extern "C" KERNEL void k(int *p) { *p = base.v; }
  right_ptx: ['base\[2\] = \{.*, 42\}']

- name: init-object-with-destructor
  sources:
    k.cpp: |
      int *log;
      struct Guard { ~Guard() { *log = 1; } } guard;
      extern "C" KERNEL void k() {}
  expect: refuses
  must_mention: ['the destructor Guard::~Guard() of guard']

- name: init-array-section
  sources:
    k.c: |
      static void f(void) {}
      __attribute__((used, section(".init_array"))) static void (*hook)(void) = f;
      KERNEL void k(void) {}
  expect: refuses
  must_mention: [hook, constructor]

- name: atomic-system-scope-is-kept
  sources: {k.c: "KERNEL void k(int *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }"}
  right_ptx: ['atom\.sys']
  wrong_ptx: fence|membar

- name: atomic-device-scope-is-untouched
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p) {
        %r = atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
        ret void
      }
  wrong_ptx: fence|membar|isspacep|\.sys

- name: atomic-release-has-only-a-leading-fence
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p) {
        %r = atomicrmw or ptr %p, i64 1 syncscope("block") release
        ret void
      }
  right_ptx: ['(?s)fence\.\w+\.cta.*atom']
  wrong_ptx: (?s)atom.*fence

- name: atomic-foreign-scope
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p) {
        store atomic i32 1, ptr %p syncscope("agent") release, align 4
        fence syncscope("workgroup") acquire
        ret void
      }
  right_ptx: ['st\.release\.gpu', 'fence\.\w+\.cta']

- name: atomic-128-behind-a-check
  sources:
    k.c: |
      KERNEL void k(__int128 *p) {
        if (__nvvm_reflect("__CUDA_ARCH") >= 900) __atomic_exchange_n(p, 1, __ATOMIC_RELAXED);
      }

- name: atomic-256
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p) {
        store atomic i256 1, ptr %p monotonic, align 32
        ret void
      }
  arch: sm_90
  expect: refuses
  must_mention: [256-bit]

- name: math-sqrt-is-exact
  sources:
    k.c: |
      float __nv_sqrtf(float);
      KERNEL void k(float *p) { *p = __nv_sqrtf(*p); }
  right_ptx: ['sqrt\.rn']
  wrong_ptx: sqrt\.approx

- name: math-fast-math-may-approximate
  sources: {k.c: "KERNEL void k(float *p) { *p = __builtin_sinf(*p); }"}
  cflags: [-ffast-math]
  right_ptx: ['sin\.approx']

- name: math-x87-conversion
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p, double %x) {
        %y = fpext double %x to x86_fp80
        store x86_fp80 %y, ptr %p
        ret void
      }
  expect: refuses
  must_mention: [x86_fp80]

- name: unreachable-faults-are-no-error
  sources:
    k.cpp: |
      int missing();
      int unused(__int128 *p) { if (missing()) throw 1; return __atomic_exchange_n(p, 1, 0); }
      extern "C" KERNEL void k() {}

- name: host-attributes-flags-and-assembly
  sources:
    k.ll: |
      module asm ".globl _ZSt21ios_base_library_initv"
      module asm ".section .note.GNU-stack,\22\22,@progbits"
      @v = global i32 1, section ".data.rel.ro"
      declare fastcc i32 @f(i32)
      define ptx_kernel void @k(ptr %p) sspreq uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" "instrument-function-entry-inlined"="mcount" section ".text.hot" {
        %a = alloca [64 x i8]
        store volatile ptr %a, ptr %p
        %r = call fastcc i32 @f(i32 1)
        store i32 %r, ptr %p
        ret void
      }
      !llvm.module.flags = !{!0}
      !0 = !{i32 1, !"wchar_size", i32 2}
    lib.ll: |
      define fastcc i32 @f(i32 %x) noinline sspstrong "patchable-function-entry"="4" { ret i32 %x }
      !llvm.module.flags = !{!0}
      !0 = !{i32 1, !"wchar_size", i32 4}
  wrong_ptx: mcount|stack_chk

- name: host-assembly-that-is-ptx
  sources:
    k.c: |
      __asm__(".global .u32 from_asm = 5;");
      KERNEL void k(int *p) { __asm__ volatile("ld.global.u32 %0, [from_asm];" : "=r"(*p)); }

- name: target-32-bit
  sources:
    k.ll: |
      target triple = "nvptx-nvidia-cuda"
      define ptx_kernel void @k() { ret void }
  expect: refuses
  must_mention: [k.ll, nvptx64]

- name: target-intrinsic-of-a-newer-gpu
  sources:
    k.ll: |
      define i32 @rank() {
        %r = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
        ret i32 %r
      }
      define ptx_kernel void @k(ptr %p) {
        %r = call i32 @rank()
        store i32 %r, ptr %p
        ret void
      }
  expect: refuses
  must_mention: [sm_80, sm_90, cluster.ctarank, rank, kernel k]

- name: target-assembly-of-a-newer-gpu
  sources:
    k.c: |
      static void wait(void) {
        __asm__ volatile("fence.acq_rel.cluster;");
      }
      KERNEL void k(void) { wait(); }
  expect: refuses
  must_mention: [sm_90, "k.c:2", kernel k]

- name: target-architecture-specific-object
  sources: {k.c: "KERNEL void k(void) {}"}
  file_cflags: {k.c: [-march=sm_90a]}
  arch: sm_100
  expect: refuses
  must_mention: [sm_90a, sm_100]

- name: limit-parameters
  sources:
    k.c: |
      struct huge { int v[9000]; };
      KERNEL void k(struct huge h, int *p) { *p = h.v[*p]; }
  expect: refuses
  must_mention: [parameter, "36008", kernel k]

- name: call-variable
  sources:
    k.c: "int f(void); KERNEL void k(int *p) { *p = f(); }"
    lib.c: "int f = 1;"
  expect: refuses
  must_mention: [lib.c, variable]

- name: call-float-for-int
  sources:
    k.c: "int f(float); KERNEL void k(int *p) { *p = f(1); }"
    lib.c: "int f(int x) { return x; }"
  expect: refuses
  must_mention: [float32, int32]

- name: call-through-a-cast
  sources:
    k.c: |
      __attribute__((noinline)) long f(long a, long b) { return a + b; }
      KERNEL void k(long *p) { *p = ((long (*)(long))f)(*p); }
  cflags: [-O0]
  expect: refuses
  must_mention: [does not match]

- name: bad-assembly-constraint
  sources:
    k.ll: |
      define ptx_kernel void @k(i32 %x) {
        call void asm sideeffect "", "{eax}"(i32 %x)
        ret void
      }
  expect: refuses
  must_mention: [constraint, kernel k]

- name: debug-backslash-and-percent-in-file
  sources:
    k.c: |
      #line 1 "dir\\100%\ta.c"
      KERNEL void k(int *p) { int größe = *p; *p = größe + 1; }
  cuda: 12
  right_ptx: ['dir%5C100%25%09a\.c']

- name: atomic-constant-memory
  sources:
    k.c: |
      __attribute__((address_space(4))) int c;
      KERNEL void k(void) { __atomic_fetch_add((int *)&c, 1, __ATOMIC_RELAXED); }
  expect: refuses
  must_mention: [constant memory, "k.c:2"]

- name: global-in-local-memory
  sources: {k.c: "__attribute__((address_space(5))) int own; KERNEL void k(int *p) { own = *p; }"}
  expect: refuses
  must_mention: [own, local memory]

- name: math-canonical-bfloat
  sources: {k.c: "KERNEL void k(__bf16 *p) { *p = __builtin_elementwise_canonicalize(*p); }"}

- name: kernel-variadic
  sources: {k.c: "KERNEL void k(int n, ...) {}"}
  expect: refuses
  must_mention: [varargs]

- name: kernel-marked-the-old-way
  sources:
    k.ll: |
      define void @k() { ret void }
      !nvvm.annotations = !{!0}
      !0 = !{ptr @k, !"kernel", i32 1}

- name: type-named-like-a-keyword
  sources:
    k.c: |
      struct my_ptx_kernel { int id, size; };
      __attribute__((noinline)) struct my_ptx_kernel describe(int i) {
        return (struct my_ptx_kernel){i, 2 * i};
      }
      KERNEL void k(int *p) { *p = describe(*p).size; }
  right_ptx: ['\.func .*describe']

- name: always-inline-without-a-definition
  sources:
    k.cu: |
      template <class T> struct V { T x; __device__ __forceinline__ T get() const { return x; } };
      extern template struct V<int>;
      extern "C" __device__ int from_c(int);
      extern "C" __global__ void k(V<int> *v, int *p) { *p = from_c(v->get()); }
    lib.c: |
      extern inline __attribute__((gnu_inline, always_inline)) int twice(int n) { return 2 * n; }
      int from_c(int n) { return twice(n); }

- name: atomic-part-of-a-word-keeps-its-scope
  sources:
    k.c: |
      KERNEL void k(char *p, short *q) {
        __atomic_fetch_or(p, 1, __ATOMIC_RELAXED), __atomic_fetch_xor(q, 1, __ATOMIC_RELAXED);
      }
  right_ptx: ['atom\S*\.sys']
  wrong_ptx: 'atom\.(?!\S*sys)'

- name: atomic-add-of-cuda-is-one-instruction
  sources:
    k.cu: |
      extern "C" __global__ void k(float *p) { atomicAdd(p, 1); }
  right_ptx: ['(atom|red)\S*\.add\.f32']
  wrong_ptx: '\.cas\.|fence|membar'

- name: atomic-load-through-restrict
  sources:
    k.cu: |
      const int fixed[2] = {1, 2};
      extern "C" __global__ void k(const int *__restrict__ in, int *__restrict__ out) {
        *out = __atomic_load_n(in, __ATOMIC_ACQUIRE) + __atomic_load_n(&fixed[*out], __ATOMIC_RELAXED);
        out[1] = ((const volatile int *)in)[1];
      }
  right_ptx: ['ld\.acquire', 'ld\.volatile']

- name: atomic-vector
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p, ptr %q) {
        %v = load atomic <2 x float>, ptr %p acquire, align 8
        store atomic <2 x float> %v, ptr %q release, align 8
        ret void
      }
  right_ptx: ['ld\.acquire\S*64', 'st\.release\S*64']

- name: atomic-unsigned-builtin-with-a-scope
  sources:
    k.c: |
      KERNEL void k(unsigned *p, unsigned n) { __nvvm_atom_cta_max_gen_ui(p, n); }
  right_ptx: ['max\.u32']
  report: https://github.com/llvm/llvm-project/pull/200735

- name: kernel-parameter-address-compared
  sources:
    k.cu: |
      struct S { int a[8]; };
      extern "C" __global__ void k(S s, int i, int **q, int *out) { *out = s.a + i == *q ? s.a[i] : 0; }

- name: kernel-bounds-beyond-32-bits
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p) "nvvm.maxntid"="641,6700417,1" {
        %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        store i32 %t, ptr %p
        ret void
      }
  right_ptx: ['%tid\.x']
  report: https://github.com/llvm/llvm-project/pull/201245

- name: call-vector-of-bits
  sources:
    k.ll: |
      define <8 x i1> @flip(<8 x i1> %v, <3 x i1> %unused) noinline {
        %r = xor <8 x i1> %v, splat (i1 true)
        ret <8 x i1> %r
      }
      define ptx_kernel void @k(ptr %p, <8 x i1> %v) {
        %r = call <8 x i1> @flip(<8 x i1> %v, <3 x i1> zeroinitializer)
        store <8 x i1> %r, ptr %p
        ret void
      }
  wrong_ptx: '\.b8 \w+\[1\]'

- name: denormal-results-only
  sources:
    k.ll: |
      define ptx_kernel void @k(ptr %p, float %x, float %y) "denormal-fp-math-f32"="preserve-sign,ieee" {
        %r = fmul float %x, %y
        store float %r, ptr %p
        ret void
      }
  wrong_ptx: '\.ftz'

- name: bfloat-compared-while-flushing
  arch: sm_90
  cflags: [-fgpu-flush-denormals-to-zero]
  sources:
    k.cu: |
      extern "C" __global__ void k(__bf16 *x, int *less) { *less = x[0] < x[1]; }

- name: cluster-group
  arch: sm_90
  sources:
    k.cu: |
      #include <cooperative_groups.h>
      extern "C" __global__ void k(int *p) { *p = cooperative_groups::this_cluster().block_rank(); }
  right_ptx: ['%cluster_ctarank']

- name: older-data-layout
  expect: refuses
  must_mention: [k.ll, '%entry', data layout]
  sources:
    k.ll: |
      target datalayout = "e-i64:64-v16:16-v32:32-n16:32:64"
      %entry = type { i64, i128 }
      define ptx_kernel void @k(ptr %p) {
        %field = getelementptr %entry, ptr %p, i64 1, i32 1
        store i128 1, ptr %field
        ret void
      }

- name: older-data-layout-that-agrees
  sources:
    k.ll: |
      target datalayout = "e-i64:64-v16:16-v32:32-n16:32:64"
      %entry = type { i8, double, <2 x float> }
      define ptx_kernel void @k(ptr %p) {
        %field = getelementptr %entry, ptr %p, i64 1, i32 1
        store i128 1, ptr %field
        ret void
      }

- name: unknown-intrinsic
  expect: refuses
  must_mention: [kernel k calls llvm.nvvm.shfl.sync.i32]
  sources:
    k.ll: |
      declare { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
      define ptx_kernel void @k(ptr %p) {
        %r = call { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32 15, i32 3, i32 0, i32 1, i32 31)
        store { i32, i1 } %r, ptr %p
        ret void
      }

- name: destructor-names-its-variable
  expect: refuses
  must_mention: ['the destructor Log::~Log() of journal']
  sources:
    k.cpp: |
      volatile int closed;
      struct Log { int lines = 1; __attribute__((noinline)) ~Log() { closed = lines; } };
      Log journal;
      extern "C" KERNEL void k(int *p) { *p = journal.lines; }

- name: constructor-names-its-variable
  expect: refuses
  must_mention: [the initialisation of start]
  sources:
    k.cpp: |
      long start = __nvvm_read_ptx_sreg_clock64();
      extern "C" KERNEL void k(long *p) { *p = start; }
