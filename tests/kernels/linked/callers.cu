// With callees.cu, under -rdc.
extern __device__ int twice(int value);
extern __constant__ int gain;
extern __managed__ int calls;
static __device__ int own = 3;

template <int N>
__global__ void constant(int* out) {
  *out = N;
}
template __global__ void constant<1>(int*);

static __global__ void read_own(int* out) { *out = own++; }
void* of_callers = reinterpret_cast<void*>(read_own);

__global__ void apply(int* out) {
  *out = gain * twice(*out);
  ++calls;
}
