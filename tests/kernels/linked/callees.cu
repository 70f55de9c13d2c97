__constant__ int gain = 5;
__managed__ int calls = 0;
static __device__ int own = 40;

template <int N>
__global__ void constant(int* out) {
  *out = N;
}
template __global__ void constant<1>(int*);

static __global__ void read_own(int* out) { *out = own++; }
void* of_callees = reinterpret_cast<void*>(read_own);

__device__ int twice(int value) {
  int two;
  asm("bmsk.clamp.b32 %0, 1, 1;" : "=r"(two));
  return two * value;
}
