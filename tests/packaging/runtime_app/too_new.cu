namespace newer {

__global__ void mask(unsigned* bits) { asm("bmsk.clamp.b32 %0, 0, %0;" : "+r"(*bits)); }

}  // namespace newer

__global__ void fine(int* out) { *out = 2; }

unsigned long long stream_id = 0;
const bool has_id =
    cudaStreamGetId(nullptr, &stream_id) == cudaSuccess || cudaGetLastError() == cudaSuccess;
