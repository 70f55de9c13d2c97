#include "system/workers.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include "common/failure.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

std::atomic<unsigned> helpers_at_work{0};

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work,
                  unsigned most_threads) {
  if (count == 1) work(0);
  if (count <= 1) return;

  std::atomic<std::size_t> next{1};
  std::atomic<bool> has_failed{false};
  std::exception_ptr first_failure;
  const auto drain = [&](std::size_t first) noexcept {
    try {
      for (std::size_t i = first; !has_failed && i < count; i = next++) work(i);
    } catch (...) {
      if (!has_failed.exchange(true)) first_failure = std::current_exception();
    }
  };

  // A helper would wait for the lock that this thread holds, and this thread for the helper.
  const unsigned cores = system::is_within_loader() ? 1 : system::usable_cores();
  const std::size_t threads =
      std::min<std::size_t>(count, most_threads != 0 ? most_threads : cores);
  std::vector<std::thread> helpers;
  helpers.reserve(threads);
  unsigned claimed = 0;
  try {
    while (helpers.size() + 1 < threads && next < count) {
      ++claimed;
      if (++helpers_at_work >= cores) break;
      helpers.emplace_back([&] { drain(next++); });
    }
  } catch (const std::exception&) {  // The threads that did start will do.
  }
  helpers_at_work -= claimed - static_cast<unsigned>(helpers.size());
  drain(0);
  for (std::thread& helper : helpers) helper.join();
  helpers_at_work -= static_cast<unsigned>(helpers.size());
  if (first_failure) std::rethrow_exception(first_failure);
}

void progress::check() const {
  if (cancelled) fail(errc::cancelled, "The warm-up was cancelled.");
}

}  // namespace cudacompat::load
