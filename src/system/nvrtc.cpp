#include "system/nvrtc.hpp"

#include <cstdlib>
#include <mutex>
#include <set>

#include "common/failure.hpp"
#include "common/immortal.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"
#include "system/process.hpp"
#include "system/shared_library.hpp"

namespace cudacompat::system {
namespace {

namespace fs = std::filesystem;

constexpr int missing_function = 11;  // NVRTC_ERROR_INTERNAL_ERROR
constexpr int builtins_failed = 7;

std::atomic<void (*)()> end_handler{nullptr};

struct shared_state {
  std::mutex starting;
  std::set<void*> started;  ///< Each copy by one of its functions.
  std::mutex old_compilers;
};

class nvrtc {
 public:
  nvrtc(const fs::path& library, std::string& problem)
      : library_(shared_library::open(library, problem)) {
    if (library_ && call("nvrtcVersion", &version_.major, &version_.minor) != 0) {
      problem = "it is not NVRTC";
    }
  }

  bool is_open() const { return version_.known(); }
  cuda_version version() const { return version_; }
  fs::path path() const { return real_path(library_.path()); }

  /// NVRTC opens this library by its bare name when it first compiles, and so misses the copy
  /// beside itself unless that is loaded already.
  bool load_builtins(bool for_good, std::string& problem) const {
    const std::string name = is_windows
                                 ? cat("nvrtc-builtins64_", version_.major, version_.minor, ".dll")
                                 : cat("libnvrtc-builtins.so.", version_);
    const fs::path sibling = path().parent_path() / name;
    if (!is_present(sibling)) return static_cast<bool>(shared_library::open(name, problem));
    if (!for_good) return true;
    // Before 11, it asks for a name with no version, and gets any other toolkit's copy.
    return static_cast<bool>(version_.major < 11 && !is_windows
                                 ? shared_library::open_as(sibling, "libnvrtc-builtins.so", problem)
                                 : shared_library::open(sibling, problem));
  }

  bool start(std::string& problem) const {
    auto& state = immortal<shared_state>();
    const std::lock_guard lock(state.starting);
    void* identity = library_.symbol("nvrtcVersion");
    if (state.started.contains(identity)) return true;
    if (!load_builtins(true, problem)) return false;
    state.started.insert(identity);
    if (void (*handler)() = end_handler.load()) {
      const source_file trivial{"start.cu", "__global__ void start() {}"};
      nvrtc_job job{&trivial};
      if (version_ >= cuda_version{12, 9}) job.options = {"--no-cache"};
      compile(job);
      std::atexit(handler);
    }
    return true;
  }

  nvrtc_output compile(const nvrtc_job& job) const {
    std::vector<const char*> texts;
    std::vector<const char*> names;
    for (const source_file* header : job.headers) {
      texts.push_back(header->text.c_str());
      names.push_back(header->name.c_str());
    }
    nvrtc_output out;
    void* program = nullptr;
    out.status =
        call("nvrtcCreateProgram", &program, job.source->text.c_str(), job.source->name.c_str(),
             static_cast<int>(names.size()), texts.data(), names.data());
    if (out.status == 0) {
      const auto destroy = [&](void* made) { call("nvrtcDestroyProgram", &made); };
      const std::unique_ptr<void, decltype(destroy)> owner(program, destroy);
      run(program, job, out);
    }
    if (out.status != 0 && trim(out.log).empty()) out.log = cat("NVRTC error ", out.status);
    return out;
  }

 private:
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(library_.symbol(name));
    return function != nullptr ? function(arguments...) : missing_function;
  }

  int fetch(void* program, const std::string& getter, std::string& bytes) const {
    std::size_t size = 0;
    if (const int status = call((getter + "Size").c_str(), program, &size)) return status;
    bytes.resize(size);
    return call(getter.c_str(), program, bytes.data());
  }

  void run(void* program, const nvrtc_job& job, nvrtc_output& out) const {
    const auto then = [&](const auto& step) {
      if (out.status == 0) out.status = step();
    };
    for (const std::string& name : job.name_expressions) {
      then([&] { return call("nvrtcAddNameExpression", program, name.c_str()); });
    }
    if (job.cancelled != nullptr) {  // Before 12.8 this fails, and a compile runs to its end.
      int (*should_stop)(void*, void*) = [](void* flag, void*) {
        return static_cast<const std::atomic<bool>*>(flag)->load() ? 1 : 0;
      };
      call("nvrtcSetFlowCallback", program, should_stop,
           static_cast<void*>(const_cast<std::atomic<bool>*>(job.cancelled)));
    }
    std::vector<const char*> options;
    for (const std::string& option : job.options) options.push_back(option.c_str());
    then([&] {
      return call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
    });
    if (out.status != 0 && fetch(program, "nvrtcGetProgramLog", out.log) == 0) {
      out.log.resize(std::min(out.log.size(), out.log.find('\0')));
    }
    then([&] { return fetch(program, "nvrtcGetPTX", out.ptx); });
    if (job.wants_cubin) then([&] { return fetch(program, "nvrtcGetCUBIN", out.cubin); });
    for (const std::string& name : job.name_expressions) {
      const char* symbol = "";
      then([&] { return call("nvrtcGetLoweredName", program, name.c_str(), &symbol); });
      out.symbols.emplace_back(out.status == 0 ? symbol : "");
    }
  }

  shared_library library_;
  cuda_version version_;
};

}  // namespace

nvrtc_info inspect_nvrtc(const fs::path& library) {
  nvrtc_info info;
  const nvrtc copy(library, info.problem);
  if (!copy.is_open()) return info;
  info.version = copy.version();
  info.path = utf8(copy.path());
  if (std::string problem; !copy.load_builtins(false, problem)) {
    info.problem = cat("its builtins library is missing (", problem, ")");
  }
  return info;
}

nvrtc_output compile_with_nvrtc(const fs::path& library, const nvrtc_job& job) {
  std::string problem;
  const nvrtc copy(library, problem);
  if (!copy.is_open() || !copy.start(problem)) return {builtins_failed, problem, {}, {}, {}};
  // Nothing promises that the oldest versions can compile two programs at once.
  std::unique_lock one_at_a_time(immortal<shared_state>().old_compilers, std::defer_lock);
  if (copy.version().major < 11) one_at_a_time.lock();
  return copy.compile(job);
}

void before_nvrtc_ends(void (*handler)()) { end_handler = handler; }

}  // namespace cudacompat::system
