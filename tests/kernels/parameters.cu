// Each takes the address of a parameter.
struct __align__(32) table {
  int values[13];
};
struct letters {
  char text[7];
};

__device__ __noinline__ int sum(const int* values, int count) {
  return count == 0 ? 0 : values[0] + sum(values + 1, count - 1);
}

extern "C" __global__ void reads(char tag, const __grid_constant__ letters word,
                                 const __grid_constant__ table numbers,
                                 const __grid_constant__ short last, int* out) {
  __shared__ const char* volatile from_first_thread;
  if (threadIdx.x == 0) from_first_thread = word.text;
  __syncthreads();
  const void* volatile either = threadIdx.x % 2 == 0 ? static_cast<const void*>(&last) : &numbers;
  const int* volatile aligned = numbers.values;
  out[threadIdx.x] = tag + sum(numbers.values + 2, threadIdx.x % 11) +
                     1000 * from_first_thread[threadIdx.x % 7] +
                     1000000 * *static_cast<const short*>(either) +
                     static_cast<int>(reinterpret_cast<size_t>(aligned) % 32);
}

extern "C" __global__ void reads_as_global(const __grid_constant__ table numbers, int* out) {
  *out = __ldg(&numbers.values[*out]);
}

__device__ __noinline__ bool is_on_stack(const void* volatile* pointer) {
  return __isLocal(*pointer);
}

extern "C" __global__ void asks_where(const __grid_constant__ table numbers, int* out) {
  const void* volatile pointer = &numbers;
  *out = is_on_stack(&pointer);
}
