// For driver 470, `masked` has to be rewritten, and `too_new` cannot be.
__constant__ int offset = 1;

__device__ __noinline__ unsigned mask(unsigned width) {
  unsigned bits;
  asm("bmsk.clamp.b32 %0, 0, %1;" : "=r"(bits) : "r"(width));
  return bits;
}

__device__ __noinline__ int is_parameter(const int* pointer) {
  int answer;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(answer)
      : "l"(pointer));
  return answer;
}

extern "C" __global__ void plain(int* out) { *out = offset; }
extern "C" __global__ void masked(int* out) { *out = offset + mask(*out); }
extern "C" __global__ void too_new(int* out) { *out = offset + is_parameter(out); }

#ifdef WITH_CALLS
extern "C" __device__ int elsewhere(int value);
extern "C" __device__ int nowhere(int value);
extern "C" __global__ void calls_elsewhere(int* out) { *out = elsewhere(*out); }
extern "C" __global__ void calls_nowhere(int* out) { *out = nowhere(*out); }
#endif
