#include "state.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "control.hpp"

namespace simulated {
namespace {

void configure(machine& made, const char* words) {
  std::istringstream in(words);
  for (std::string word; in >> word;) {
    made.settings[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  made.version = made.number("cuda", 13050);
  std::istringstream gpus(made.settings.emplace("gpus", "90").first->second);
  for (std::string sm; std::getline(gpus, sm, ',');) made.gpus.push_back(std::stoi(sm));
}

bool is_one_of(const std::string& name, std::initializer_list<const char*> pieces) {
  for (const char* piece : pieces) {  // NOLINT(readability-use-anyofallof)
    if (name.find(piece) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::atomic<void (*)()> jit_hook{nullptr};

int machine::number(const std::string& setting, int otherwise) const {
  const auto found = settings.find(setting);
  return found != settings.end() ? std::stoi(found->second) : otherwise;
}

// Never destroyed, since apps call the driver from their static destructors.
std::recursive_mutex& lock() {
  static auto* const mutex = new std::recursive_mutex;
  return *mutex;
}

machine& state() {
  static machine* const only = [] {
    auto* made = new machine;
    const char* words = std::getenv("SIMULATED_DRIVER");
    configure(*made, words != nullptr ? words : "");
    return made;
  }();
  return *only;
}

std::vector<context*>& current_stack() {
  // By a thread's own number: a thread-local vector would be gone before the static destructors.
  static std::atomic<long> threads{0};
  thread_local const long thread = ++threads;
  static auto* const stacks = new std::map<std::pair<int, long>, std::vector<context*>>;
  return (*stacks)[{state().generation, thread}];
}

bool is_present(const char* entry_point, int since) {
  const std::lock_guard guard(lock());
  const auto hidden = state().settings.find("hide");
  const std::string list = hidden != state().settings.end() ? ',' + hidden->second + ',' : "";
  return since <= state().version &&
         list.find(',' + std::string(entry_point) + ',') == std::string::npos;
}

int enter(const char* entry_point, int since) {
  machine& all = state();
  if (since > all.version) crash("an entry point that this driver lacks was called");
  ++all.counts["calls"];
  if (is_one_of(entry_point, {"cuGetErrorString"})) return 0;
  const bool releases = is_one_of(entry_point, {"Free", "Unload", "Destroy", "Release", "Pop"});
  const bool is_counted = !releases && all.calls_until_fault >= 0;
  if (is_counted) --all.calls_until_fault;
  if (is_counted && all.calls_until_fault < 0) {
    ++all.counts["faults"];
    return all.fault;
  }
  const bool needs_init = !is_one_of(entry_point, {"cuInit", "cuDriverGetVersion"});
  return (needs_init || all.started_in != 0) && all.started_in != process_id() ? 3 : 0;
}

void crash(const char* why) {
  std::fprintf(stderr, "simulated driver: %s\n", why);
  std::abort();
}

long process_id() { return getpid(); }

void write_log(const std::string& text, unsigned count, const int* options, void* const* values) {
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == 5) std::memcpy(values[i], text.c_str(), text.size() + 1);
  }
}

int current(context*& found) {
  if (current_stack().empty()) return 201;
  found = current_stack().back();
  if (found->beneath != nullptr) found = found->beneath;
  return found->is_alive ? 0 : 709;
}

}  // namespace simulated

using simulated::state;

void simulated_reset(const char* machine) {
  const std::lock_guard guard(simulated::lock());
  simulated_end_graph();
  const int generation = state().generation + 1;
  state() = {};
  state().generation = generation;
  simulated::jit_hook = nullptr;
  simulated::configure(state(), machine);
}

void simulated_fail_after(int calls, int status) {
  const std::lock_guard guard(simulated::lock());
  state().calls_until_fault = calls;
  state().fault = status;
}

void simulated_on_jit(void (*hook)()) { simulated::jit_hook = hook; }

long simulated_count(const char* what) {
  const std::lock_guard guard(simulated::lock());
  std::map<std::string, long> counts = state().counts;
  counts["libraries"] = static_cast<long>(state().libraries.size());
  for (const simulated::context& each : state().contexts) {
    counts["contexts"] += each.is_alive ? 1 : 0;
    counts["modules"] += static_cast<long>(each.modules.size());
    counts["allocations"] += static_cast<long>(each.allocations.size());
    counts["streams"] += static_cast<long>(each.streams.size());
  }
  return counts[what];
}

const char* simulated_last_launch() { return state().last_launch.c_str(); }
