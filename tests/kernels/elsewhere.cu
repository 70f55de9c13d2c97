extern "C" __device__ int elsewhere(int value) { return value + 1; }
