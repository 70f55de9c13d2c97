#include "value.cuh"

__global__ void set(int* out) { *out = value + sizeof(TEXT); }
