// Enough kernels that the first one to be selected is compiled without the others.
template <int N>
__global__ void add(int* p) {
  *p += N;
}
template __global__ void add<1>(int*);
template __global__ void add<2>(int*);
template __global__ void add<3>(int*);
template __global__ void add<4>(int*);

__global__ void with_braces(int* p) {
  const char brace = '}';  // }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    p[i] = brace;
  }
}

__global__ void with_directive(int* p) {
#define DEFINED_IN_A_KERNEL 7
  *p = 1;
}

extern "C" __global__ void __launch_bounds__(32) line(int* p) {
  *p = __LINE__ * 1000 + DEFINED_IN_A_KERNEL;
}

__global__ void overloaded(int* p) { *p = 2; }
__global__ void overloaded(float* p) { *p = 3; }

template <class T>
__global__ void twice(T* p) {
  *p *= 2;
}
template __global__ void twice<int>(int*);
template __global__ void twice<float>(float*);

namespace other {
template <int N>
__global__ void add(int* p) {
  *p -= N;
}
template __global__ void add<1>(int*);
}  // namespace other

__device__ __noinline__ int called(int x) { return x * x; }
__global__ void caller(int* p) { *p = called(*p); }
