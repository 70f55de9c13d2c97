// Kernels that share state in every way, each large enough to want a part of its own.
#include <cassert>
#include <cstdio>

template <int Seed>
__device__ __forceinline__ unsigned ballast(unsigned value) {
#pragma unroll
  for (unsigned i = 0; i < 260; ++i) value = (value ^ (value >> 7)) * (Seed * 1000 + 2 * i + 1);
  return value;
}

#define KERNEL(name, ...)                                   \
  extern "C" __global__ void name(int* out, int argument) { \
    if (argument < 0) out[1] = ballast<__LINE__>(argument); \
    __VA_ARGS__;                                            \
  }

__constant__ int table[4] = {10, 20, 30, 40};
KERNEL(read_table_a, *out = table[argument])
KERNEL(read_table_b, *out = table[argument] + 1)
KERNEL(read_table_c, *out = table[argument] + 2)

__device__ int counter = 5;
KERNEL(count_up, counter += argument)
KERNEL(read_counter, *out = counter)

__device__ int pointee = 7;
__device__ int* pointer = &pointee;
KERNEL(write_through_pointer, *pointer = argument)
KERNEL(read_pointee, *out = pointee)

__managed__ int managed = 3;
KERNEL(double_managed, managed *= 2)
KERNEL(read_managed, *out = managed)

// These pass pointers to code through memory, and so name no variable in common.
using operation = int (*)(int);
__device__ int triple(int value) { return 3 * value; }
KERNEL(store_function, *reinterpret_cast<operation*>(out + 2) = triple)
KERNEL(call_function, *out = (*reinterpret_cast<operation*>(out + 2))(argument))

struct shape {
  __device__ virtual int corners() const { return 0; }
};
struct square : shape {
  __device__ int corners() const override { return 4; }
};
KERNEL(make_shape, *reinterpret_cast<shape**>(out + 4) = new square)
KERNEL(ask_shape, *out = (*reinterpret_cast<shape**>(out + 4))->corners())

// These share only what the compiler made: strings, and the table behind sinf.
KERNEL(print_a, *out = printf("a: %d\n", argument) + int(100 * sinf(argument)))
KERNEL(print_b, *out = printf("a: %d\n", argument + 1) + int(100 * sinf(argument + 1)))
KERNEL(check_even, assert(argument % 2 == 0); *out = argument)

__device__ int host_only[2] = {8, 9};

template <int N>
__global__ void late_reader(int* out) {
  *out = table[N];
}

template <int N>
__global__ void late_counter() {
  counter += N;
}

template <int N>
__global__ void late_caller(int* out) {
  *out = (*reinterpret_cast<operation*>(out + 2))(N);
}
