// Uses its GPU code while it is being loaded, and while it is being unloaded.
#include <cstdlib>

__device__ int setting;

static struct use_at_both_ends {
  use_at_both_ends() {
    if (cudaGetSymbolAddress(&address, setting) != cudaSuccess) std::abort();
  }
  ~use_at_both_ends() {
    void* again = nullptr;
    if (cudaGetSymbolAddress(&again, setting) != cudaSuccess || again != address) std::abort();
  }

  void* address = nullptr;
} user;
