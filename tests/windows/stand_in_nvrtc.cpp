// Stands in for NVRTC under Wine, so that
// the search and the cache can be tested: it "compiles" source that is PTX already.
#include <cstring>
#include <string>

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = 12;
  *minor = 4;
  return 0;
}

int nvrtcCreateProgram(std::string** program, const char* text) {
  *program = new std::string(text);
  return 0;
}

int nvrtcCompileProgram() { return 0; }

int nvrtcGetPTXSize(const std::string* program, std::size_t* size) {
  *size = program->size() + 1;
  return 0;
}

int nvrtcGetPTX(const std::string* program, char* text) {
  std::memcpy(text, program->c_str(), program->size() + 1);
  return 0;
}

int nvrtcDestroyProgram(std::string** program) {
  delete *program;
  return 0;
}
}
