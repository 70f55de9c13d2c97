extern "C" __global__ void masked(int* out) { asm("bmsk.clamp.b32 %0, 0, %0;" : "+r"(*out)); }
