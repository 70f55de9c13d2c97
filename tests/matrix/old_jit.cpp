// old_jit LIBRARY sm_XX FILE [OPTION...]: compiles PTX with a driver's own JIT. It is a program of
// its own, so that a crash of the JIT is a result like any other.
#include <dlfcn.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

int main(int count, char** words) {
  void* library = count >= 4 ? dlopen(words[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const auto call = [&](const char* name, auto... arguments) {
    return reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(library, name))(arguments...);
  };
  std::ostringstream text;
  text << std::ifstream(words[3]).rdbuf();
  const std::string ptx = text.str();
  const std::string target = std::string("--gpu-name=") + words[2];
  std::vector<const char*> options(words + 4, words + count);
  options.push_back(target.c_str());

  void* compiler = nullptr;
  if (call("nvPTXCompilerCreate", &compiler, ptx.size(), ptx.c_str()) != 0) return 2;
  if (call("nvPTXCompilerCompile", compiler, static_cast<int>(options.size()), options.data()) == 0)
    return 0;
  std::size_t size = 0;
  call("nvPTXCompilerGetErrorLogSize", compiler, &size);
  std::string log(size + 1, '\0');
  call("nvPTXCompilerGetErrorLog", compiler, log.data());
  std::cout << log.c_str();  // NOLINT(readability-redundant-string-cstr): it ends at the zero.
  return 1;
}
