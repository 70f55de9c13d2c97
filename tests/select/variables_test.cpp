#include "select/state_kernels.hpp"

namespace test {
namespace {

/// What this kernel would read.
int table_entry(const cc::kernel<>& reader, int index) {
  const void* table = simulated_variable(reader.native_handle(), "table");
  REQUIRE(table != nullptr);
  return static_cast<const int*>(table)[index];
}

}  // namespace

TEST_CASE("a write to a constant reaches every copy, loaded now or later" * needs_nvrtc()) {
  const simulated_machine machine;
  const auto table = must(kernel("count_up").global<int>("table"));
  CHECK(table.size() == 4);
  CHECK(table.address() == nullptr);
  const auto early = kernel("read_table_b");
  const int values[] = {7, 8};
  must(table.write(values, 2, 1));
  must(table.write(must(cc::stream::create()), 6));
  for (const cc::kernel<>& reader : {cc::kernel<>(early), cc::kernel<>(kernel("read_table_c")),
                                     must(cc::select(shared_state, "late_reader<2>"))}) {
    CHECK(table_entry(reader, 0) == 6);
    CHECK(table_entry(reader, 2) == 8);
  }
  CHECK(must(table.read()) == 6);
  fails_with(errc::invalid_argument, table.write(values, 2, 3));
  fails_with(errc::invalid_argument, table.write(values, SIZE_MAX, 2));
}

TEST_CASE("a captured write reaches kernels that are selected after the capture" * needs_nvrtc()) {
  const simulated_machine machine;
  const cc::stream stream = must(cc::stream::create());
  const auto table = must(kernel("read_table_a").global<int>("table"));
  simulated_capture(stream.native_handle(), true);
  must(table.write(stream, 77));
  simulated_capture(stream.native_handle(), false);

  const auto later = kernel("read_table_c");
  CHECK(table_entry(later, 0) != 77);
  simulated_replay();
  CHECK(table_entry(later, 0) == 77);
  fails_with(errc::duplicate_variable, cc::select(shared_state, "late_reader<1>"));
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

TEST_CASE("late code never gets a second copy of a mutable variable" * needs_nvrtc()) {
  const simulated_machine machine;
  kernel("count_up");
  check_contains(fails_with(errc::duplicate_variable, cc::select(shared_state, "late_counter<2>")),
                 {"\"counter\"", "INSTANTIATE"});

  simulated_machine::restart();
  kernel("print_a");
  const auto late = must(cc::select(shared_state, "late_counter<2>"));
  CHECK(simulated_variable(kernel("read_counter").native_handle(), "counter") ==
        simulated_variable(late.native_handle(), "counter"));
}

}  // namespace test
