namespace newer {

__global__ void mask(unsigned* bits) {
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(*bits) : "l"(bits));
}

}  // namespace newer

__global__ void fine(int* out) { *out = 2; }

unsigned long long stream_id = 0;
const bool has_id =
    cudaStreamGetId(nullptr, &stream_id) == cudaSuccess || cudaGetLastError() == cudaSuccess;
