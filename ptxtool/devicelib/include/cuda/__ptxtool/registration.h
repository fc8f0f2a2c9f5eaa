// Tells CUDA's runtime which kernels and variables a fatbin has. It is compiled into the host's side
// of each .cu file, and into the object that a device link writes. All of it is static, so objects
// of different versions link together.
#pragma once
#pragma clang system_header

extern "C" {
#define __PTX_CALLS(name) __asm__(#name) __attribute__((visibility("default")))
void **__ptxtool_begin(const void *) __PTX_CALLS(__cudaRegisterFatBinary);
void __ptxtool_end(void **) __PTX_CALLS(__cudaRegisterFatBinaryEnd);
void __ptxtool_forget(void **) __PTX_CALLS(__cudaUnregisterFatBinary);
char __ptxtool_load(void **) __PTX_CALLS(__cudaInitModule);
int __ptxtool_at_exit(void (*)()) __PTX_CALLS(atexit);
void __ptxtool_add_kernel(void **, void *, const char *, const char *, int, void *, void *, void *,
                          void *, void *) __PTX_CALLS(__cudaRegisterFunction);
typedef void __ptxtool_adds_variable(void **, void *, const char *, const char *, int is_extern,
                                     unsigned long size, int is_constant, int);
__ptxtool_adds_variable __ptxtool_add_variable __PTX_CALLS(__cudaRegisterVar);
__ptxtool_adds_variable __ptxtool_add_managed __PTX_CALLS(__cudaRegisterManagedVar);
#undef __PTX_CALLS
#define __PTX_OWN __attribute__((nodebug, no_instrument_function))

#ifdef __PTXTOOL_RELOCATABLE__
__asm__(".pushsection .llvm.offloading, \"e\", %llvm_offloading\n.balign 8\n.quad 0\n.popsection");
// It gets a name that only this object has, and the device link defines that.
__attribute__((visibility("hidden"))) void __ptxtool_init_module();
#else
// The image takes the place of the zero once it is linked.
__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\n__ptxtool_fatbin: .quad 0\n.popsection");
extern __attribute__((visibility("hidden"))) const char __ptxtool_fatbin[];

// What clang writes for each kernel and variable: since LLVM 20, and before.
union __ptxtool_entry {
  struct { void *zero; short version, kind; int flags; void *address; const char *name; unsigned long size; } now;
  struct { void *address; const char *name; unsigned long size; int flags; } before;
};
extern const void *const __ptxtool_entries[]; // null for one that was not linked
extern const int __ptxtool_entry_count;

__attribute__((section(".nvFatBinSegment"), aligned(8), nodebug)) static const struct {
  int magic, version;
  const char *fatbin;
  void *unused;
} __ptxtool_wrapper = {0x466243b1, 1, __ptxtool_fatbin, 0};
__attribute__((nodebug)) static void **__ptxtool_module;

__PTX_OWN static void __ptxtool_add(void *__address, const char *__name, unsigned long __size, int __flags) {
  if (!__size) return __ptxtool_add_kernel(__ptxtool_module, __address, __name, __name, -1, 0, 0, 0, 0, 0);
  (__flags % 8 == 1 ? __ptxtool_add_managed : __ptxtool_add_variable)(
      __ptxtool_module, __address, __name, __name, __flags >> 3 & 1, __size, __flags >> 4 & 1, 0);
}

__PTX_OWN static void __ptxtool_unregister() { __ptxtool_forget(__ptxtool_module); }

// `__others` register what nvcc compiled.
__PTX_OWN static void __ptxtool_register(void (**__others)(void **), int __count) {
  __ptxtool_module = __ptxtool_begin(&__ptxtool_wrapper);
  for (int __i = 0; __i < __ptxtool_entry_count; __i++) {
    const __ptxtool_entry *__e = (const __ptxtool_entry *)__ptxtool_entries[__i];
    if (__e && __e->now.zero) __ptxtool_add(__e->before.address, __e->before.name, __e->before.size, __e->before.flags);
    else if (__e) __ptxtool_add(__e->now.address, __e->now.name, __e->now.size, __e->now.flags);
  }
  for (int __i = 0; __i < __count; __i++) __others[__i](__ptxtool_module);
  __ptxtool_end(__ptxtool_module);
  __ptxtool_at_exit(__ptxtool_unregister);
}

#if defined(__PTXTOOL_NVCC_OBJECTS__) && __PTXTOOL_NVCC_OBJECTS__
// Each of nvcc's objects calls in from its constructor, and the last one has them all registered.
static void __ptxtool_arrive(void (*__callback)(void **)) {
  static void (*__callbacks[__PTXTOOL_NVCC_OBJECTS__])(void **);
  static int __count;
  __callbacks[__count++] = __callback;
  if (__count == __PTXTOOL_NVCC_OBJECTS__) __ptxtool_register(__callbacks, __count);
}
#else
__PTX_OWN __attribute__((constructor(101))) static void __ptxtool_start() {
  if (__ptxtool_entry_count) __ptxtool_register(0, 0);
}
#endif

__PTX_OWN static void __ptxtool_init_module() { __ptxtool_load(__ptxtool_module); }
#endif

// Host code reaches a __managed__ variable through a pointer, which loading the module sets.
__PTX_OWN __attribute__((used, retain)) static void *__ptxtool_managed(void **__pointer) __asm__("__ptxtool_managed");
__PTX_OWN static void *__ptxtool_managed(void **__pointer) {
  if (!__atomic_load_n(__pointer, __ATOMIC_ACQUIRE)) __ptxtool_init_module();
  return *__pointer;
}
#undef __PTX_OWN
}
