template <int Exponent>
__global__ void power(int base, int* out) {
  int product = 1;
#pragma unroll
  for (int i = 0; i < Exponent; ++i) product *= base;
  *out = product + OFFSET;
}
