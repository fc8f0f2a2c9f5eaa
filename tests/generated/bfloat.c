/* Conversions that LLVM calls on the host, and that GCC's library has only from version 13. */
typedef _Float16 Carrier; /* comes back in the same register, and needs no conversion */

Carrier __truncsfbf2(float number) {
  unsigned bits = __builtin_bit_cast(unsigned, number);
  unsigned short rounded = number != number ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return __builtin_bit_cast(Carrier, rounded);
}

/* By way of the nearest float whose last bit is odd, so that it is rounded only once. */
Carrier __truncdfbf2(double number) {
  float near = number;
  unsigned bits = __builtin_bit_cast(unsigned, near);
  if (near != number && !(bits & 1)) bits += __builtin_fabs(near) > __builtin_fabs(number) ? -1 : 1;
  return __truncsfbf2(number != number ? near : __builtin_bit_cast(float, bits));
}
