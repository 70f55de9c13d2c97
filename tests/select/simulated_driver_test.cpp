#include <cudacompat/plan.hpp>
#include <random>

#include "format/bundle/ingest.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

void start(cc::cuda_version driver, int sm) {
  simulated_machine::restart(driver, sm);
  new_context();
}

int load_and_launch(const std::string& image) {
  void* module = nullptr;
  void* function = nullptr;
  if (const int status = cuModuleLoadDataEx(&module, image.c_str(), 0, nullptr, nullptr))
    return status;
  REQUIRE(cuModuleGetFunction(&function, module, "saxpy") == 0);
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

/// What the `order` images write: see tests/images/README.md.
int mark_of_last_launch() {
  std::string_view target = cc::split(simulated_last_launch(), " ").at(1);
  const int base = target.starts_with("compute") ? 100 : 0;
  target.remove_prefix(target.find('_') + 1);
  const int sm = cc::take_number(target);
  return base + sm + (target == "a" ? 1 : 0);
}

}  // namespace

TEST_CASE("the simulated driver does what the real ones did") {
  const simulated_machine machine;
  for (const recorded_answer& row : recorded_answers()) {
    INFO(row.image, " on ", row.driver);
    start(row.driver, 90);
    CHECK(load_and_launch(image_bytes(row.image)) == row.status);
    if (row.status == 0 && row.image.starts_with("order")) CHECK(mark_of_last_launch() == row.y0);
  }
}

TEST_CASE("select runs every image that the driver runs, and picks the same entry") {
  const simulated_machine machine;
  for (const recorded_answer& row : recorded_answers()) {
    if (row.status != 0) continue;
    INFO(row.image, " on ", row.driver);
    start(row.driver, 90);
    must(must(cc::select<saxpy>(bundle_of({row.image}), "saxpy"))
             .launch({1, 1}, 1, 2.0F, nullptr, nullptr));
    if (row.image.starts_with("order")) CHECK(mark_of_last_launch() == row.y0);
  }
}

TEST_CASE("properties of plan hold for random images on random machines") {
  const simulated_machine machine;
  std::vector<std::string> files;
  std::vector<cc::variant> described;
  for (const recorded_answer& row : recorded_answers()) {
    if (row.driver.minor != 0 || row.image.ends_with(".fatbin")) continue;
    files.push_back(image_bytes(row.image));
    described.push_back({cc::format::builds_in(files.back()).at(0).code});
    described.back().code.widened = true;
  }
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run is the same.
  int runnable = 0;
  for (int round = 0; round < 1500; ++round) {
    const cc::machine host{cc::driver_table[random() % std::size(cc::driver_table)].cuda,
                           {cc::gpu_table[random() % std::size(cc::gpu_table)].sm}};
    start(host.driver, host.gpu.sm);
    std::vector<cc::variant> variants;
    std::vector<bool> loads;
    cc::answer best = cc::answer::no;
    for (std::size_t left = 1 + random() % 6; left > 0; --left) {
      const std::size_t pick = random() % files.size();
      variants.push_back(described[pick]);
      loads.push_back(load_and_launch(files[pick]) == 0);
      const cc::answer now = cc::plan(variants, host).front().verdict.runs;
      CHECK_MESSAGE(now <= best, "adding an image lost a machine in round ", round);
      best = now;
    }
    const cc::candidate first = cc::plan(variants, host).front();
    if (std::ranges::count(loads, true) != 0) {
      ++runnable;
      CHECK_MESSAGE((first.verdict.runs != cc::answer::no && loads[first.variant]), "round ",
                    round);
    }
    std::shuffle(variants.begin(), variants.end(), random);
    CHECK(to_string(cc::plan(variants, host).front()) == to_string(first));
  }
  CHECK(runnable > 300);
}

}  // namespace test
