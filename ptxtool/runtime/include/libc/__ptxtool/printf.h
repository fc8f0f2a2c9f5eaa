/* Included before every C and C++ source, so that printf is C's and not the driver's, whose formats
 * and result differ.
 *
 * clang rewrites a call of printf unless the function has an assembler name. -fno-builtin-printf
 * would also do, but LLVM then refuses to inline the caller into code built without it. */
#pragma redefine_extname printf printf
