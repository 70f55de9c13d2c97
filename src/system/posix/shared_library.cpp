#include "system/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/text.hpp"
#include "system/file.hpp"
#include "system/process.hpp"

namespace cudacompat::system {

shared_library shared_library::open(const std::filesystem::path& name, std::string& problem) {
  shared_library library;
  library.handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!library) problem = dlerror();  // NOLINT(concurrency-mt-unsafe): it is per thread in glibc.
  return library;
}

shared_library shared_library::open_driver(std::string& problem) {
  // Never plain libcuda.so, which may be missing or the toolkit's stub.
  shared_library driver = open("libcuda.so.1", problem);
  // WSL2, NixOS and containers keep the driver off the loader's path.
  for (const char* folder : {"/usr/lib/wsl/lib", "/run/opengl-driver/lib", "/usr/lib64/nvidia",
                             "/usr/local/nvidia/lib64", "/.singularity.d/libs"}) {
    std::string ignored;
    if (!driver) driver = open(cat(folder, "/libcuda.so.1"), ignored);
  }
  return driver;
}

// The loader matches a bare name against the SONAMEs of what is loaded, so a copy in memory whose
// SONAME is cut down to the alias answers for it.
shared_library shared_library::open_as(const std::filesystem::path& file, const std::string& alias,
                                       std::string& problem) {
  std::string bytes = read_file(file);
  const std::size_t soname = bytes.find('\0' + alias + '.');
  if (soname != std::string::npos) bytes[soname + 1 + alias.size()] = '\0';

  // The descriptor stays open: the loader would take its number, used again, for this library.
  const int memory = memfd_create(alias.c_str(), MFD_CLOEXEC);
  if (write(memory, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size())) {
    problem = "no room for a copy of " + file.string();
    close(memory);
    return {};
  }
  return open(cat("/proc/self/fd/", memory), problem);
}

void* shared_library::symbol(const char* name) const { return dlsym(handle_, name); }

std::filesystem::path shared_library::path() const {
  link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* out) {
        auto& found = *static_cast<std::vector<std::filesystem::path>*>(out);
        found.push_back(found.empty() ? executable_path() : object->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

}  // namespace cudacompat::system
