/* Included before every C and C++ source, so that printf is C's and not the driver's, whose formats
 * and result differ.
 *
 * clang rewrites a call of printf unless the function has an assembler name. -fno-builtin-printf
 * would also do, but LLVM then refuses to inline the caller into code built without it. */
#if defined(__cplusplus) && __cplusplus >= 201103L
/* The pragma would warn of a printf in a namespace. clang lets a later declaration drop noexcept. */
#pragma clang system_header
namespace __ptxtool {
extern "C" int printf(const char *, ...) noexcept __asm__("printf");
}
#else
#pragma redefine_extname printf printf
#endif
