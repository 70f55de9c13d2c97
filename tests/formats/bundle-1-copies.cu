// The source of bundle-1-copies.ccb, in which each of the three parts has a copy of `gain`. Release
// 0.1.0 made it with: pack --name copies --architectures 75-virtual,90 --embed-source
__constant__ int gain[2] = {1, 2};

#define KERNEL(name, ...)                                                      \
  extern "C" __global__ void name(int* out, int argument) {                    \
    if (argument < 0) {                                                        \
      unsigned value = argument;                                               \
      _Pragma("unroll") for (int i = 0; i < 260; ++i) value ^= value * 3 >> 7; \
      out[1] = value;                                                          \
    }                                                                          \
    __VA_ARGS__;                                                               \
  }

KERNEL(first, *out = gain[argument])
KERNEL(second, *out = gain[argument] + 10)
KERNEL(third, *out = gain[argument] + 20)

template <int N>
__global__ void late(int* out, int argument) {
  *out = gain[argument] + N;
}
