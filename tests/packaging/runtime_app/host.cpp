// host LIBRARY: uses it twice, and checks that it is unloaded whole each time.
#include <dlfcn.h>

#include <cstdio>

int main(int /*count*/, char** words) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto alive = reinterpret_cast<long (*)(const char*)>(dlsym(driver, "simulated_count"));
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(words[1], RTLD_NOW);
    if (library == nullptr || reinterpret_cast<int (*)()>(dlsym(library, "launch"))() != 0)
      return 1;
    dlclose(library);
    if (dlopen(words[1], RTLD_NOW | RTLD_NOLOAD) != nullptr || alive("modules") != 0) {
      std::puts("something of the library is still loaded");
      return 1;
    }
  }
}
