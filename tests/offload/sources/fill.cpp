#pragma omp declare target
void fill(int *out, int base) {
#pragma omp parallel for
  for (int i = 0; i < 32; i++) out[i] = base + 2 * i;
}
#pragma omp end declare target
