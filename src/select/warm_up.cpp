#include <cudacompat/warm_up.hpp>

#include <set>
#include <thread>
#include <tuple>

#include "common/immortal.hpp"
#include "select/selection.hpp"
#include "system/driver_errors.hpp"
#include "system/nvrtc.hpp"
#include "system/process.hpp"

namespace cudacompat {

class warm_up::work {
 public:
  work(const bundle& code, const cudacompat::options& given);
  work(const work&) = delete;
  work& operator=(const work&) = delete;
  ~work();

  /// Any number of threads may call it.
  void join() {
    if (!is_done && worker_ == std::this_thread::get_id()) return;
    const std::lock_guard lock(joining_);
    if (thread_.joinable()) thread_.join();
  }

  /// The work of the parent goes on only there.
  bool is_orphaned() const { return generation_ != forks.load(); }

  static void stop_all();
  static std::atomic<int> forks;

  const cudacompat::options options;
  load::progress progress;
  std::atomic<bool> is_done{false};
  std::optional<result<detail::handle>> selected;

 private:
  struct running {
    std::mutex mutex;
    std::set<work*> all;
  };

  const int generation_ = forks.load();
  std::mutex joining_;
  std::atomic<std::thread::id> worker_{std::thread::id()};
  std::thread thread_;
};

std::atomic<int> warm_up::work::forks{0};

// NVRTC and the driver crash if their statics go while they compile, and those made during the
// compile go before any exit handler of ours. The exiting thread's thread-locals go earlier still.
void warm_up::work::stop_all() {
  auto& works = immortal<running>();
  const std::lock_guard lock(works.mutex);
  for (work* each : works.all) each->progress.cancelled = true;
  for (work* each : works.all) each->join();
}

warm_up::work::work(const bundle& code, const cudacompat::options& given) : options(given) {
  static const bool is_registered = [] {
    system::on_fork([] {
      ++forks;
      new (&immortal<running>()) running;  // Its lock may be held by a thread that is not here.
    });
    system::before_nvrtc_ends(stop_all);
    return std::atexit(stop_all) == 0;
  }();
  static_cast<void>(is_registered);
  system::at_main_thread_exit(stop_all);

  // Without cuInit, which is the first thing worth moving off the caller's thread.
  void* context = nullptr;
  ignoring_failure([&] { system::driver::opened().context_current(&context); });

  auto& works = immortal<running>();
  const std::lock_guard lock(works.mutex);
  works.all.insert(this);
  try {
    thread_ = std::thread([this, code, context] {
      worker_ = std::this_thread::get_id();
      const result<void> entered = guarded([&] {
        if (context == nullptr) return;
        const system::driver& cuda = system::driver::ready();
        cuda.check(cuda.context_set(context), "make the context current");
      });
      selected = entered ? load::select_now(code, {}, options, &progress)
                         : result<detail::handle>(entered.error());
      is_done = true;
    });
  } catch (...) {
    works.all.erase(this);
    throw;
  }
}

warm_up::work::~work() {
  progress.cancelled = true;
  join();
  auto& works = immortal<running>();
  const std::lock_guard lock(works.mutex);
  works.all.erase(this);
}

warm_up::warm_up(const bundle& code, const options& options) noexcept {
  ignoring_failure([&] { work_ = std::make_unique<work>(code, options); });
}

warm_up::warm_up(warm_up&& other) noexcept = default;

warm_up& warm_up::operator=(warm_up&& other) noexcept {
  const warm_up ended(std::move(*this));
  work_ = std::move(other.work_);
  return *this;
}

warm_up::~warm_up() {
  // Its thread does not exist in a forked child, so it can be neither joined nor destroyed.
  if (work_ && work_->is_orphaned()) std::ignore = work_.release();
}

warm_up::progress_count warm_up::progress() const noexcept {
  return work_ ? progress_count{work_->progress.done, work_->progress.total} : progress_count{};
}

bool warm_up::ready() const noexcept { return !work_ || work_->is_orphaned() || work_->is_done; }

result<module> warm_up::get() noexcept {
  return guarded([&] {
    if (!work_) fail(errc::out_of_memory, "The warm-up has no thread; call select() instead.");
    if (work_->is_orphaned()) throw failure{system::forked_error()};
    work_->join();
    if (!work_->is_done) fail(errc::invalid_argument, "A warm-up's callback cannot wait for it.");
    if (!*work_->selected) throw failure{work_->selected->error()};
    // As after select(), the module is ready for use on a thread that had no context.
    const detail::handle& loaded = work_->selected->value();
    ignoring_failure([&] { load::context::require_current(loaded.code.context); });
    return module(loaded, work_->options);
  });
}

void warm_up::cancel() noexcept {
  if (work_) work_->progress.cancelled = true;
}

}  // namespace cudacompat
