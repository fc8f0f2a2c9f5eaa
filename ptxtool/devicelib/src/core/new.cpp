// operator new and delete. Each is weak and calls the simpler form, which a program may replace.
#include "runtime.h"

extern "C" void *malloc(size_t);
extern "C" void *aligned_alloc(size_t, size_t);
extern "C" void free(void *);

namespace std {
enum class align_val_t : size_t {};
struct nothrow_t {};
extern const nothrow_t nothrow = {};
OPTIONAL void (*get_new_handler() noexcept)();
NORETURN void __throw_bad_alloc() {
  __ptxtool_fail("operator new: the device heap is exhausted (std::bad_alloc)");
}
} // namespace std

using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t &;

template <class Attempt> static void *retrying(Attempt attempt) {
  for (;;) {
    if (void *block = attempt()) return block;
    void (*handler)() = std::get_new_handler ? std::get_new_handler() : nullptr;
    if (!handler) return nullptr;
    handler();
  }
}

static void *allocate(size_t size) {
  return retrying([=] { return malloc(size ? size : 1); });
}
static void *allocate(size_t size, Alignment alignment) {
  return retrying([=] { return aligned_alloc(size_t(alignment), size ? size : 1); });
}
static void *required(void *block) {
  if (!block) std::__throw_bad_alloc();
  return block;
}

OPTIONAL void *operator new(size_t size) { return required(allocate(size)); }
OPTIONAL void *operator new(size_t size, Alignment to) { return required(allocate(size, to)); }
OPTIONAL void *operator new[](size_t size) { return operator new(size); }
OPTIONAL void *operator new[](size_t size, Alignment to) { return operator new(size, to); }

// These cannot call the forms above, which abort where the host's would throw.
OPTIONAL void *operator new(size_t size, NoThrow) noexcept { return allocate(size); }
OPTIONAL void *operator new(size_t size, Alignment to, NoThrow) noexcept {
  return allocate(size, to);
}
OPTIONAL void *operator new[](size_t size, NoThrow tag) noexcept { return operator new(size, tag); }
OPTIONAL void *operator new[](size_t size, Alignment to, NoThrow tag) noexcept {
  return operator new(size, to, tag);
}

OPTIONAL void operator delete(void *block) noexcept { free(block); }
OPTIONAL void operator delete(void *block, Alignment) noexcept { free(block); }
OPTIONAL void operator delete[](void *block) noexcept { operator delete(block); }
OPTIONAL void operator delete[](void *block, Alignment to) noexcept { operator delete(block, to); }

#define DELETE_FORMS(name)                                                            \
  OPTIONAL void name(void *block, size_t) noexcept { name(block); }                   \
  OPTIONAL void name(void *block, NoThrow) noexcept { name(block); }                  \
  OPTIONAL void name(void *block, size_t, Alignment to) noexcept { name(block, to); } \
  OPTIONAL void name(void *block, Alignment to, NoThrow) noexcept { name(block, to); }
DELETE_FORMS(operator delete)
DELETE_FORMS(operator delete[])
