#include "basic.hpp"
#include "gpu/gpu.hpp"
#include "launches.hpp"
#include "libraries.hpp"
#include "separable.hpp"
#include "shared_state.hpp"
#include "shared_state_whole.hpp"
#include "tuned.hpp"

namespace test {
namespace {

/// What each feature gives, with every kernel selected only when it is needed.
std::vector<int> exercise(const cc::bundle& code, const cc::options& options) {
  const auto cells = on_device(std::vector<int>(8));
  const auto run = [&](const char* name, int argument) {
    must(
        must(cc::select<state_kernel>(code, name, options)).launch({1, 1}, cells.data(), argument));
    return first_of(cells);
  };
  const auto after = [&](const char* writer, const char* reader, int argument) {
    run(writer, argument);
    return run(reader, argument);
  };
  const auto any = must(cc::select(code, "read_table_a", options));
  std::vector<int> results = {run("read_table_a", 1)};
  const int written = 500;
  must(must(any.global<int>("table")).write(&written, 1, 1));
  for (const int each :
       {run("read_table_a", 1), run("read_table_b", 1), run("read_table_c", 2),
        after("count_up", "read_counter", 4), after("write_through_pointer", "read_pointee", 11),
        after("double_managed", "read_managed", 0), after("store_function", "call_function", 5),
        after("make_shape", "ask_shape", 0), run("print_a", 1), run("print_b", 1),
        run("check_even", 6), must(must(any.global<int>("counter")).read()),
        *must(any.global<int>("managed")).address(),
        must(must(any.global<int>("host_only")).read())}) {
    results.push_back(each);
  }
  return results;
}

}  // namespace

TEST_CASE("every route computes the right numbers, and knows its target") {
  for (const cc::route route : routes()) {
    const cc::module loaded = must(cc::select(basic, only(route)));
    INFO(loaded.report().text());
    CHECK(run_saxpy(must(loaded.kernel<saxpy>("saxpy"))) == 3);

    const auto sm = on_device<int>({0});
    int* address = sm.data();
    void* arguments[] = {&address};
    must(must(loaded.kernel("report_architecture")).launch({1, 1}, arguments));
    CHECK(first_of(sm) == loaded.target().sm);
  }
}

TEST_CASE("every image that this driver runs is run, and so is PTX that is too new for it") {
  const cc::machine host = must(cc::probe());
  int ran = 0;
  for (const recorded_answer& row : recorded_answers()) {
    const cc::bundle code = bundle_of({row.image});
    const bool is_as_recorded = host.gpu.sm == 90 && host.driver == row.driver;
    const bool is_planned =
        must(cc::plan(code, host)).candidates.at(0).verdict.runs == cc::answer::yes;
    if ((!is_as_recorded || row.status != 0) && !is_planned) continue;
    INFO(row.image);
    const float y0 = run_saxpy(must(cc::select<saxpy>(code, "saxpy")));
    if (!row.image.starts_with("order")) CHECK(y0 == 3);
    if (is_as_recorded && row.status == 0) CHECK(y0 == row.y0);
    ++ran;
  }
  CHECK(ran > 10);
  CHECK(run_saxpy(must(cc::select<saxpy>(bundle_of({"nvrtc13.2.compute_75.ptx"}), "saxpy"))) == 3);
  if (host.gpu.sm == 90 && host.driver < cc::cuda_version{13, 2}) {
    CHECK(run_saxpy(must(
              cc::select<saxpy>(bundle_of({"order.ptx90isa92_ptx80.fatbin"}), "saxpy"))) == 180);
  }
}

TEST_CASE("source is specialised at run time, and uses the toolkit's libraries") {
  CHECK(run_saxpy(must(cc::select<saxpy>(basic, "saxpy", cc::options().define("GAIN", "10")))) ==
        21);
  const auto filled = on_device<short>({0});
  must(must(cc::select<void(short*)>(basic, "fill<7, short>")).launch({1, 1}, filled.data()));
  CHECK(first_of(filled) == 7);

  const auto sum = on_device<float>({0});
  must(must(cc::select<void(float*)>(libraries, "sum_halves")).launch({1, 64}, sum.data()));
  CHECK(first_of(sum) == 64 * 65 / 2);
}

TEST_CASE("split and whole modules give the same results") {
  const std::vector<int> expected = {20, 500, 501, 32, 9, 11, 6, 15, 4, 85, 91, 6, 9, 6, 8};
  for (const cc::route route : routes()) {
    INFO(std::string(to_string(route)));
    const cc::options options = only(route, {});
    CHECK(cc::join(exercise(shared_state, options), " ") == cc::join(expected, " "));
    if (route == cc::route::cubin) CHECK(exercise(shared_state_whole, options) == expected);
  }
}

TEST_CASE("the JIT and NVRTC are given the options of ptxas") {
  for (const cc::route route : routes()) {
    const auto kernel = must(cc::select(tuned, "hungry", only(route)));
    int registers = 0;
    call_driver("cuFuncGetAttribute", &registers, 4, kernel.native_handle());
    CHECK(registers <= 40);  // It holds 64 values.
    // With -fmad=false, ptxas rounds the product of the inline PTX, and the difference is lost.
    const auto values = on_device<float>({1 + 0x1p-12F, -1 - 0x1p-11F});
    must(must(cc::select<void(float*)>(tuned, "multiply_add", only(route)))
             .launch({1, 1}, values.data()));
    CHECK(first_of(values) == 0);
  }
}

TEST_CASE("a bundle of format 1 has one value of a constant in all its parts") {
  const auto no_cubin = [](const cc::candidate& each) { return each.route == cc::route::cubin; };
  const cc::bundle code = must(cc::bundle::open(utf8(source_path("formats/bundle-1-copies.ccb"))));
  for (const cc::options& options :
       {cc::options(), cc::options().veto(no_cubin), cc::options().prefer_source()}) {
    must(must(must(cc::select(code, "second", options)).global<int>("gain")).write(500));
    const auto out = on_device<int>({0});
    for (const auto& [name, added] : {std::pair("third", 20), {"first", 0}, {"late<7>", 7}}) {
      must(must(cc::select<state_kernel>(code, name, options)).launch({1, 1}, out.data(), 0));
      CHECK(first_of(out) == 500 + added);
    }
  }
}

TEST_CASE("launches get large shared memory, the whole grid, and clusters") {
  const cc::module loaded = must(cc::select(launches));
  const auto out = on_device<int>({0, 0});
  must(must(loaded.kernel<void(int, int*)>("sum_in_shared"))
           .launch({1, 128, 60000}, 15000, out.data()));
  CHECK(first_of(out) == 15000);
  must(must(loaded.kernel<void(int*)>("count_blocks_together"))
           .launch(cc::launch_config(8, 32).cooperative(), out.data()));
  CHECK(first_of(out) == 8);
  if (loaded.target().sm == 90) {
    for (const int size : {4, 16}) {
      must(must(loaded.kernel<void(int*)>("measure_cluster"))
               .launch(cc::launch_config(16, 32).clustered(size), out.data()));
      CHECK(first_of(out) == size);
    }
  }
  fails_with(errc::launch_failed,
             must(loaded.kernel<void(int*)>("measure_cluster")).launch({1, 4096}, out.data()));
}

TEST_CASE("a launch overlaps the one before it only if it asks to and its code can wait") {
  const cc::module loaded = must(cc::select(launches));
  const cc::stream stream = must(cc::stream::create());
  const cc::launch_config usual(1, 1, 0, stream);
  const auto first = must(loaded.kernel<void(int*)>("wait_for_next"));
  const auto second = must(loaded.kernel<void(int*)>("follow"));
  for (const cc::launch_config& config : {usual, usual.overlapping()}) {
    const auto flags = on_device<int>({0, 0, 0});
    must(first.launch(usual, flags.data()));
    must(second.launch(config, flags.data()));
    must(cc::synchronize(stream));
    CHECK(first_of(flags) == (config.may_overlap && loaded.target().sm >= 90 ? 1 : 2));
  }
}

TEST_CASE("a kernel that is compiled alone sees the lines and macros of the whole source") {
  const auto cell = on_device(std::vector<int>(1));
  must(must(cc::select<void(int*)>(separable, "line")).launch({1, 1}, cell.data()));
  CHECK(first_of(cell) == 25007);
  must(must(cc::select<void(int*)>(separable, "add<5>")).launch({1, 1}, cell.data()));
  CHECK(first_of(cell) == 25012);
}

}  // namespace test
