#include <functional>
#include <nlohmann/json.hpp>

#include "basic.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

struct range {
  float low, high;
};

}  // namespace

TEST_CASE("each machine gets the best code that it can run") {
  const simulated_machine machine;
  const std::pair<const char*, const char*> cases[] = {{"gpus=90", "cubin sm_90a"},
                                                       {"gpus=86", "cubin sm_80"},
                                                       {"gpus=120", "ptx compute_80"},
                                                       {"cuda=12020 gpus=90", "ptx compute_90a"},
                                                       {"cuda=11040 gpus=86", "ptx compute_80"},
                                                       {"cuda=10000 gpus=75", "ptx compute_75"},
                                                       {"cuda=15000 gpus=140", "ptx compute_80"}};
  for (const auto& [setting, route] : cases) {
    simulated_machine::restart(setting);
    const cc::module loaded = must(cc::select(basic));
    CHECK(route_of(loaded.report()) == route);
    CHECK(loaded.report().machine.nvrtc.empty());
    CHECK(machine.cache_files().empty());
    CHECK(loaded.target() == loaded.report().chosen()->code.target);
  }
}

TEST_CASE("a candidate that the driver refuses is recorded, and the next is tried") {
  const simulated_machine machine("refuse=sm_90a");
  log_lines log;
  const cc::report report = must(cc::select<saxpy>(basic, "saxpy", log.options())).report();
  CHECK(route_of(report) == "ptx compute_90a");
  CHECK(report.candidates.at(0).driver_status == 200);
  check_contains(report.text(), {"Simulated GPU 0, sm_90", "failed cubin sm_90a", "error 200",
                                 "chosen ptx compute_90a"});
  check_contains(log.text, {"basic: cubin sm_90a", "is not used", "the driver compiles",
                            "using ptx compute_90a"});

  const auto json = nlohmann::json::parse(report.json());
  CHECK(json["candidates"][0]["outcome"] == "refused");
  CHECK(json["candidates"][1]["target"] == "compute_90a");
  CHECK(json["machine"]["gpu"]["sm"] == "sm_90");
}

TEST_CASE("a failure carries the whole log") {
  const simulated_machine machine("gpus=52");
  const auto failed = cc::select(basic);
  fails_with(errc::no_compatible_code, failed);
  CHECK(failed.error().report().candidates.size() == 7);
  check_contains(failed.error().report().text(),
                 {"does not run on sm_52", "too new", failed.error().message()});
}

TEST_CASE(
    "usable PTX beside PTX that is too new is used, and PTX that is only too new is restamped") {
  const simulated_machine machine("cuda=13000");
  CHECK(route_of(must(cc::select(bundle_of({"order.ptx90isa92_ptx80.fatbin"}))).report()) ==
        "ptx compute_80");
  CHECK(must(cc::select(bundle_of({"nvrtc13.2.compute_90.ptx"}))).report().chosen()->restamped);

  simulated_machine::restart("cuda=11040 gpus=80");
  const char* needs_more =
      ".version 9.0\n.target sm_80\n.entry k()\n{\nisspacep.param %p, %d;\n}\n";
  const auto refused = cc::select(must(cc::bundle::from_images({needs_more})));
  check_contains(fails_with(errc::no_compatible_code, refused), {"update the NVIDIA driver"});
  check_contains(refused.error().report().text(), {"restamped to ISA 7.4", "isspacep"});
}

TEST_CASE("a kernel is found by any of its names") {
  const simulated_machine machine;
  const cc::module loaded = must(cc::select(basic));
  const auto handle = [&](const char* name) { return must(loaded.kernel(name)).native_handle(); };
  for (const char* name : {"scale<float>", "ns::scale< float >",
                           "::ns::scale<float>(float*, float)", "_ZN2ns5scaleIfEEvPT_S1_"}) {
    CHECK(handle(name) == handle("ns::scale<float>"));
  }
  CHECK(handle("scale<double>") != handle("scale<float>"));
  CHECK(handle("clamp") == handle("ns::clamp"));
  CHECK(handle("add(const float*, float*)") != handle("add(int*)"));
  CHECK(handle("fill<3, std::uint32_t>") == handle("fill<3, unsigned>"));
  CHECK(handle("hidden") != nullptr);
  CHECK(simulated_count("loads") == 1);

  check_contains(fails_with(errc::kernel_not_found, cc::select(basic, "saxpi")),
                 {"nearest: \"saxpy\""});
  fails_with(errc::kernel_not_found, cc::select(basic, ""));
  check_contains(fails_with(errc::ambiguous_name, cc::select(basic, "add")),
                 {"add(int*)", "add(float const*, float*)"});
  check_contains(fails_with(errc::ambiguous_name, cc::select(basic, "scale")),
                 {"scale<float>", "scale<double>"});
}

TEST_CASE(
    "a wrong signature is an error by every route, also once the right one has been selected") {
  const simulated_machine machine;
  for (const char* route : {"cubin", "ptx", "source"}) {
    const scoped_environment force("CUDACOMPAT_FORCE", route);
    simulated_machine::restart(route == std::string("ptx") ? "cuda=10020 gpus=75" : "");
    const auto sentence = [](const auto& result) {
      return fails_with(errc::signature_mismatch, result);
    };
    check_contains(sentence(cc::select<void(int, float)>(basic, "saxpy")), {"takes 4", "has 2"});
    CHECK(simulated_count("loads") == 0);
    must(cc::select<saxpy>(basic, "saxpy"));
    check_contains(sentence(cc::select<void(int, double, float*, float*)>(basic, "saxpy")),
                   {"Parameter 2", "4 bytes, not 8"});
    check_contains(sentence(cc::select<void(int, int, float*, float*)>(basic, "saxpy")),
                   {"floating-point"});
    check_contains(sentence(cc::select<void(float*, double)>(basic, "clamp")), {"aligned to 4"});
    must(cc::select<void(float*, range)>(basic, "clamp"));
  }
}

TEST_CASE("a ready cubin can tell its layout") {
  const simulated_machine machine;
  const cc::bundle cubin = bundle_of({"nvrtc13.0.sm_90.cubin"});
  must(cc::select<void(int, int, float*, float*)>(cubin, "saxpy"));
  fails_with(errc::signature_mismatch, cc::select<void(int, float, float*, int)>(cubin, "saxpy"));
}

TEST_CASE("a repeated select asks the driver one question") {
  const simulated_machine machine;
  const cc::options options = cc::options().forbid_jit();
  const auto first = must(cc::select<saxpy>(basic, "saxpy", options));
  must(cc::select(basic, options));
  const long calls = simulated_count("calls");
  CHECK(must(cc::select<saxpy>(basic, "saxpy", cc::options().forbid_jit())).native_handle() ==
        first.native_handle());
  must(cc::select(basic, options));
  CHECK(simulated_count("calls") == calls + 2);
  CHECK(must(cc::select<saxpy>(basic, "saxpy")).native_handle() != first.native_handle());
}

TEST_CASE("the app can forbid JIT, prefer source, and veto") {
  const simulated_machine machine("gpus=120");
  check_contains(
      fails_with(errc::no_compatible_code, cc::select(basic, cc::options().forbid_jit())),
      {"forbid"});
  CHECK(route_of(must(cc::select(basic, cc::options().prefer_source())).report()) ==
        "source compute_120");

  const auto no_80 = [](const cc::candidate& candidate) {
    return candidate.code.target.sm == 80 && candidate.driver.major == 13;
  };
  CHECK(route_of(must(cc::select(basic, cc::options().veto(no_80))).report()) == "ptx compute_75");
  const long loads = simulated_count("loads");
  must(cc::select(basic, cc::options().veto(no_80)));
  CHECK(simulated_count("loads") == loads);

  // By now the PTX is a cached result.
  const auto no_ptx = [](const cc::candidate& candidate) {
    return candidate.code.kind == cc::code_kind::ptx;
  };
  CHECK(route_of(must(cc::select(basic, cc::options().prefer_source().veto(no_ptx))).report()) ==
        "source sm_120");
  const auto all = [](const cc::candidate&) { return true; };
  check_contains(fails_with(errc::no_compatible_code, cc::select(basic, cc::options().veto(all))),
                 {"vetoed"});
}

TEST_CASE("a veto that is made anew for each call is obeyed, and makes no new module") {
  const simulated_machine machine;
  const auto without = [](int sm) {
    return must(cc::select(basic, "saxpy", cc::options().veto([sm](const cc::candidate& candidate) {
      return candidate.code.target.sm == sm;
    })));
  };
  const auto weights = must(without(30).global<float>("weights"));
  for (int round = 0; round < 50; ++round) {
    CHECK(must(without(round).global<float>("weights")).address() == weights.address());
    CHECK(without(90).target().sm == 80);
  }
  CHECK(simulated_count("loads") == 2);
  std::size_t slots_in_use = 0;
  for (const auto& bucket : cc::detail::slot_buckets) {
    for (const cc::detail::slot* each = bucket; each != nullptr; each = each->next)
      slots_in_use += each->tag != 0 ? 1 : 0;
  }
  CHECK(slots_in_use == 0);

  int asked = 0;
  const cc::options kept = cc::options().veto([&](const cc::candidate&) { return ++asked < 0; });
  must(cc::select(basic, "saxpy", kept));
  asked = 0;
  must(cc::select(basic, "saxpy", kept));
  CHECK(asked == 0);
}

TEST_CASE("a self-test that is made anew for each call runs, and makes no new module") {
  const simulated_machine machine;
  int runs = 0;
  const auto tested = [&](bool passes) {
    return cc::select(basic, "saxpy",
                      cc::options().forbid_jit().self_test([&runs, passes](const cc::module&) {
                        ++runs;
                        return passes;
                      }));
  };
  CHECK(must(tested(true)).native_handle() == must(tested(true)).native_handle());
  CHECK(runs == 2);
  check_contains(fails_with(errc::no_compatible_code, tested(false)), {"self-test"});
  CHECK(simulated_count("modules") == 1);
}

TEST_CASE("an empty veto or self-test is none") {
  const simulated_machine machine;
  bool (*no_veto)(const cc::candidate&) = nullptr;
  bool (*no_test)(const cc::module&) = nullptr;
  for (const cc::options& options :
       {cc::options().veto(no_veto), cc::options().veto(std::function(no_veto)),
        cc::options().self_test(no_test), cc::options().self_test(std::function(no_test))}) {
    CHECK(must(cc::select(basic, "saxpy", options)).native_handle() ==
          must(cc::select(basic, "saxpy")).native_handle());
  }
}

TEST_CASE("the log is any callable, and an empty one is none") {
  const simulated_machine machine;
  static int lines;
  const auto lines_for = [](const cc::options& options) {
    lines = 0;
    must(cc::select(basic, options.private_instance()));
    return lines;
  };
  void (*pointer)(std::string_view) = [](std::string_view) { ++lines; };
  CHECK(lines_for(cc::options().log(pointer)) == 1);
  CHECK(lines_for(cc::options().log(std::function(pointer))) == 1);
  CHECK(lines_for(cc::options().log([step = 2](auto) mutable { return lines += step++; })) == 2);
  pointer = nullptr;
  for (const cc::options& options :
       {cc::options().log(pointer), cc::options().log(std::function(pointer)),
        cc::options().log({})})
    CHECK(lines_for(options) == 0);
}

TEST_CASE("a failed self-test moves on, and leaves nothing behind") {
  const simulated_machine machine;
  std::vector<int> tested;
  const cc::options options = cc::options().self_test([&](const cc::module& trial) {
    must(trial.kernel<void(int*)>("report_architecture"));
    must(must(trial.global<float>("weights")).write(99));
    tested.push_back(trial.target().sm);
    return trial.target().sm < 90;
  });
  const auto kernel = must(cc::select<saxpy>(basic, "saxpy", options));
  CHECK(route_of(kernel.report()) == "ptx compute_80");
  CHECK(tested == std::vector{90, 90, 80});
  CHECK(must(must(kernel.global<float>("weights")).read()) != 99);
  CHECK(simulated_count("modules") == 1);

  const auto throws = [](const cc::module&) -> bool { throw std::runtime_error("mine"); };
  check_contains(
      fails_with(errc::invalid_argument, cc::select(basic, cc::options().self_test(throws))),
      {"mine"});
}

TEST_CASE("CUDACOMPAT_FORCE=none shows the app's fallback") {
  const simulated_machine machine;
  const scoped_environment force("CUDACOMPAT_FORCE", "none");
  log_lines log;
  check_contains(fails_with(errc::no_compatible_code, cc::select(basic, log.options())),
                 {"CUDACOMPAT_FORCE=none"});
  check_contains(log.text, {"CUDACOMPAT_FORCE=none"});
}

}  // namespace test
