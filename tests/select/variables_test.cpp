#include "select/state_kernels.hpp"

namespace test {
namespace {

constexpr const char* borrowed = "cudacompat_addresses_borrowed";

}  // namespace

TEST_CASE("a constant exists once, and a write is one copy") {
  const simulated_machine machine;
  const auto table = must(kernel("count_up").global<int>("table"));
  CHECK(table.size() == 4);
  for (const char* reader : {"read_table_a", "read_table_c"})
    CHECK(simulated_variable(kernel(reader).native_handle(), "table") == table.address());
  CHECK(first_slot(must(cc::select(shared_state, "late_reader<2>")), borrowed) == table.address());

  const int values[] = {7, 8};
  must(table.write(values, 2, 1));
  must(table.write(must(cc::stream::create()), 6));
  CHECK(std::vector(table.address(), table.address() + 3) == std::vector{6, 7, 8});
  CHECK(must(table.read()) == 6);
  fails_with(errc::invalid_argument, table.write(values, 2, 3));
  fails_with(errc::invalid_argument, table.write(values, SIZE_MAX, 2));
  const int* none = nullptr;
  fails_with(errc::invalid_argument, table.write(none, 1));
}

TEST_CASE("a graph takes pageable values at capture, and other memory when it runs") {
  const simulated_machine machine;
  for (const char* driver : {"cuda=10020 gpus=75", ""}) {
    simulated_machine::restart(driver);
    const cc::stream stream = must(cc::stream::create());
    const auto table = must(kernel("read_table_a").global<int>("table"));
    int values[2] = {77, 0};
    const auto on_device = must(cc::device_buffer<int>::copy_of(values, 2));
    simulated_capture(stream.native_handle(), true);
    must(table.write(stream, values, 1));
    must(table.write(stream, on_device.data(), 1, 1));
    must(table.read(stream, on_device.data() + 1, 1));
    simulated_capture(stream.native_handle(), false);
    values[0] = 88;
    must(on_device.write(values, 1));
    CHECK(table.address()[0] == 0);
    simulated_replay();
    CHECK(std::vector(table.address(), table.address() + 2) == std::vector{77, 88});
    CHECK(on_device.data()[1] == 77);
  }
}

TEST_CASE("a managed variable is one for all contexts and GPUs, and outlives them") {
  const simulated_machine machine("gpus=90,90,86");
  const auto managed = [] { return must(kernel("read_managed").global<int>("managed")); };
  const auto first = managed();
  must(first.write(41));
  must(cc::use_device(1));
  CHECK(simulated_variable(kernel("read_managed").native_handle(), "managed") == first.address());
  must(cc::use_device(2));
  CHECK(route_of(kernel("read_managed").report()) == "ptx compute_80");
  CHECK(first_slot(kernel("read_managed"), "cudacompat_addresses") == first.address());
  CHECK(must(kernel("count_up").global<int>("counter")).address() != nullptr);
  for (const int device : {0, 1, 2}) cuDevicePrimaryCtxReset(device);
  must(cc::use_device(0));
  CHECK(must(managed().read()) == 41);
}

TEST_CASE("before driver 525, a managed variable is shared for as long as its context lives") {
  const simulated_machine machine("cuda=11040 gpus=86,75");
  const int* address = must(kernel("read_managed").global<int>("managed")).address();
  must(cc::use_device(1));
  const auto other = kernel("read_managed");
  const auto variable = must(other.global<int>("managed"));
  CHECK(variable.address() == address);
  CHECK(first_slot(other, "cudacompat_addresses") == address);
  must(other.launch({1, 1}, nullptr, 0));
  cuDevicePrimaryCtxReset(0);
  check_contains(fails_with(errc::context_lost, other.launch({1, 1}, nullptr, 0)), {"__managed__"});
  fails_with(errc::context_lost, variable.write(1));
  cuDevicePrimaryCtxReset(1);
  must(kernel("read_managed").launch({1, 1}, nullptr, 0));
}

TEST_CASE("a veto that changes its answer keeps its variables, on every GPU") {
  const simulated_machine machine("gpus=90,86");
  bool is_strict = false;
  const auto strict = [&](const cc::candidate& each) {
    return each.verdict.runs != cc::answer::yes || (is_strict && each.route == cc::route::ptx);
  };
  const auto address = [](const cc::options& options, const char* kernel, const char* variable) {
    return must(must(cc::select(shared_state, kernel, options)).global<int>(variable)).address();
  };
  const cc::options kept = cc::options().veto(strict);
  const int* counter = address(kept, "count_up", "counter");
  const int* managed = address(kept, "read_managed", "managed");
  is_strict = true;
  CHECK(address(kept, "read_counter", "counter") == counter);
  is_strict = false;
  must(cc::use_device(1));
  CHECK(address(cc::options().veto(strict), "read_managed", "managed") == managed);
}

TEST_CASE("a green context has the kernels and variables of its primary one") {
  const simulated_machine machine;
  const auto in_primary = kernel("count_up");
  const auto counter = must(in_primary.global<int>("counter"));
  void* green = simulated_green_context(0);
  CHECK(kernel("count_up").native_handle() == in_primary.native_handle());
  const auto in_green = kernel("read_table_a");
  CHECK(must(in_green.global<int>("counter")).address() == counter.address());
  must(counter.write(3));
  must(in_primary.launch({1, 1}, nullptr, 0));
  void* current = nullptr;
  cuCtxGetCurrent(&current);
  CHECK(current == green);
  cuCtxDestroy_v2(green);
  must(in_green.launch({1, 1}, nullptr, 0));
}

TEST_CASE("a variable is checked by name and type") {
  const simulated_machine machine;
  const auto counting = kernel("count_up");
  CHECK(must(counting.global<int>("counter")).address() ==
        simulated_variable(counting.native_handle(), "counter"));
  CHECK(must(counting.global<int>("host_only")).size() == 2);
  check_contains(fails_with(errc::variable_not_found, counting.global<int>("countr")),
                 {"\"counter\""});
  fails_with(errc::signature_mismatch, counting.global<double>("counter"));
}

TEST_CASE("each kernel keeps finding the variable of its own source") {
  const simulated_machine machine;
  const auto source = [](const char* kernel) {
    return cat(".version 7.0\n.target sm_80\n.global .u32 x;\n.entry ", kernel,
               "()\n{\nmov.u64 %r, x;\n}\n");
  };
  const cc::bundle code = must(cc::bundle::from_images({source("a"), source("b")}));
  for (const char* name : {"a", "b", "a", "b"}) {
    const auto own = must(cc::select(code, name));
    CHECK(must(own.global<int>("x")).address() == simulated_variable(own.native_handle(), "x"));
    fails_with(errc::signature_mismatch, own.global<double>("x"));
  }
  fails_with(errc::ambiguous_name, must(cc::select(code)).global<int>("x"));
}

TEST_CASE("variables that only read alike are apart") {
  const simulated_machine machine;
  std::string ptx = ".version 7.0\n.target sm_80\n";
  const char* const symbols[] = {"_ZZ1fvE1t", "_ZZ1fvE1t_0", "x", "_ZN12_GLOBAL__N_11xE"};
  for (int i = 0; i < 4; ++i) {
    ptx += cat(".global .u32 ", symbols[i], ";\n.entry k", i, "()\n{\nmov.u64 %r, ", symbols[i],
               ";", std::string(40000, ' '), "\n}\n");
  }
  const cc::bundle code = must(cc::bundle::from_images({ptx}));
  for (int i = 0; i < 4; ++i) must(cc::select(code, cat('k', i)));
  CHECK(simulated_count("modules") == 4);
  fails_with(errc::ambiguous_name, must(cc::select(code)).global<int>("x"));
}

TEST_CASE("late code uses the variables that are loaded, whichever comes first") {
  const simulated_machine machine;
  const int* counter = must(kernel("count_up").global<int>("counter")).address();
  CHECK(first_slot(must(cc::select(shared_state, "late_counter<2>")), "cudacompat_addresses") ==
        counter);
  CHECK(must(must(cc::select(shared_state)).global<int>("counter")).address() == counter);

  simulated_machine::restart();
  const auto late = must(cc::select(shared_state, "late_counter<2>"));
  counter = must(late.global<int>("counter")).address();
  CHECK(first_slot(kernel("read_counter"), "cudacompat_addresses") == counter);
  CHECK(must(must(cc::select(shared_state)).global<int>("counter")).address() == counter);
}

TEST_CASE("late code that could meet a loaded function pointer is refused") {
  const simulated_machine machine;
  kernel("store_function");
  check_contains(fails_with(errc::duplicate_variable, cc::select(shared_state, "late_caller<1>")),
                 {"function pointers", "INSTANTIATE"});

  simulated_machine::restart();
  const auto late = must(cc::select(shared_state, "late_caller<1>"));
  CHECK(simulated_code(kernel("store_function").native_handle()) ==
        simulated_code(late.native_handle()));
}

}  // namespace test
