// One kernel that driver 470 cannot compile, among others that it can.
__constant__ int offset = 1;

__device__ __noinline__ unsigned mask(unsigned width) {
  unsigned bits;
  asm("bmsk.clamp.b32 %0, 0, %1;" : "=r"(bits) : "r"(width));
  return bits;
}

extern "C" __global__ void plain(int* out) { *out = offset; }
extern "C" __global__ void masked(int* out) { *out = offset + mask(*out); }

#ifdef WITH_CALLS
extern "C" __device__ int elsewhere(int value);
extern "C" __device__ int nowhere(int value);
extern "C" __global__ void calls_elsewhere(int* out) { *out = elsewhere(*out); }
extern "C" __global__ void calls_nowhere(int* out) { *out = nowhere(*out); }
#endif
