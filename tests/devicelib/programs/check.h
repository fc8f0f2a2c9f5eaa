/* Each line of output starts with the expression that made it, so that a difference names itself.
 */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdint.h>
#include <stdio.h>

#define NUMBER(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define REAL(...) printf("%s = %.17g\n", #__VA_ARGS__, (double)(__VA_ARGS__))
#define TEXT(...) printf("%s = [%s]\n", #__VA_ARGS__, or_null(__VA_ARGS__))
#define SIGN(...) printf("%s = %d\n", #__VA_ARGS__, sign_of(__VA_ARGS__))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *or_null(const char *text) { return text ? text : "(nothing)"; }
static int sign_of(int n) { return (n > 0) - (n < 0); }

static uint64_t next_random(void) {
  static uint64_t state = 88172645463325252;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static double random_double(void) {
  union { uint64_t bits; double value; } any = {next_random()};
  return any.value == any.value ? any.value : 0.5;
}
