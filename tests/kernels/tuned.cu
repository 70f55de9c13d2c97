// Built with options that only ptxas acts on.
extern "C" __global__ void hungry(volatile float* data, int rounds) {
  float held[64];
  for (int i = 0; i < 64; ++i) held[i] = data[i];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 64; ++i) held[i] = held[i] * held[(i + 1) % 64] + data[i];
  }
  for (int i = 0; i < 64; ++i) data[i] = held[i];
}

extern "C" __global__ void multiply_add(float* values) {
  asm("{ .reg .f32 product; mul.f32 product, %0, %0; add.f32 %0, product, %1; }"
      : "+f"(values[0])
      : "f"(values[1]));
}
