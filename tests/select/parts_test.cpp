#include "format/bundle/reader.hpp"
#include "select/state_kernels.hpp"

namespace test {

TEST_CASE("a kernel loads only its own part, with those that share its state") {
  const simulated_machine machine;
  const auto loads_for = [](std::initializer_list<const char*> names) {
    const long before = simulated_count("loads");
    for (const char* name : names) kernel(name);
    return simulated_count("loads") - before;
  };
  CHECK(loads_for({"read_table_a", "read_table_b", "read_table_c"}) == 1);
  CHECK(loads_for({"count_up", "read_counter"}) == 1);
  CHECK(loads_for({"write_through_pointer", "read_pointee"}) == 1);
  CHECK(loads_for({"double_managed", "read_managed"}) == 1);
  CHECK(loads_for({"store_function", "call_function", "make_shape", "ask_shape"}) == 1);
  CHECK(loads_for({"print_a", "print_b"}) == 2);
  must(cc::select(shared_state));
  CHECK(simulated_count("loads") == simulated_count("modules"));
}

TEST_CASE("PTX kernels that share only global data load apart, each with that data") {
  const simulated_machine machine("gpus=120");
  const auto counting = kernel("count_up");
  CHECK(simulated_count("loads") == 2);
  const auto reading = kernel("read_counter");
  CHECK(simulated_count("loads") == 3);
  const int* counter = must(reading.global<int>("counter")).address();
  for (const auto& each : {counting, reading}) {
    CHECK(simulated_variable(each.native_handle(), "counter") == nullptr);
    CHECK(first_slot(each, "cudacompat_addresses") == counter);
  }
  CHECK(simulated_count("loads") == 3);
}

TEST_CASE("kernels that must stay together are compiled on all cores, where the driver can") {
  std::string ptx = ".version 7.0\n.target sm_80\n.const .u32 c;\n";
  for (const char* name : {"a", "b"})
    ptx += cat(".entry ", name, "()\n{\nld.const.u32 %r, [c];", std::string(80000, ' '), "\n}\n");
  const simulated_machine machine;
  for (const char* driver : {"cuda=12090", "cuda=13000"}) {
    simulated_machine::restart(driver);
    const auto loaded = must(cc::select(must(cc::bundle::from_images({ptx})), "a"));
    CHECK(simulated_jit_options(loaded.native_handle()) ==
          (std::string_view(driver).contains("13") ? cat("34=", cc::system::usable_cores(), ' ')
                                                   : ""));
  }
}

TEST_CASE("any one damaged cubin gives way to PTX, and none of the others stays loaded") {
  const std::string_view whole = cc::detail::bundle_access::bytes(shared_state);
  const cc::format::bundle_reader reader(whole);
  const simulated_machine machine;
  const std::size_t best = must(cc::select(shared_state)).report().chosen()->variant;
  const cc::format::variant_record cubins = reader.variant(static_cast<std::uint32_t>(best));
  REQUIRE(cubins.part_count > 2);
  for (std::uint32_t i = 0; i < cubins.part_count; ++i) {
    std::string bytes(whole);
    std::string unused;
    bytes[reader.stored_bytes(cubins.first_part + i, unused).data() - whole.data()] ^= 1;
    simulated_machine::restart();
    const cc::module loaded =
        must(cc::select(must(cc::bundle::open(machine.files.write("damaged.ccb", bytes)))));
    const cc::report log = loaded.report();
    check_contains(log.text(), {"wrong checksum"});
    REQUIRE(log.chosen()->route == cc::route::ptx);
    CHECK(simulated_count("modules") ==
          reader.variant(static_cast<std::uint32_t>(log.chosen()->variant)).part_count);
  }
}

TEST_CASE("under eager loading PTX becomes a module, since a library would reach every context") {
  for (const bool is_eager : {false, true}) {
    const simulated_machine machine(is_eager ? "gpus=120 eager=1" : "gpus=120");
    kernel("print_a");
    CHECK(simulated_count("libraries") == (is_eager ? 0 : 1));
  }
}

TEST_CASE("the first success pins the target") {
  const simulated_machine machine("gpus=86");
  CHECK(kernel("print_a").target().sm == 80);
  CHECK(must(cc::select(shared_state, "late_reader<0>")).target().sm == 80);

  const auto ptx = [](int sm, const char* name) {
    return cat(".version 7.0\n.target sm_", sm, "\n.entry ", name, "()\n{\n}\n");
  };
  const cc::bundle uneven = must(cc::bundle::from_images({ptx(80, "a"), ptx(75, "b")}));
  must(cc::select(uneven, "a"));
  check_contains(fails_with(errc::no_compatible_code, cc::select(uneven, "b")),
                 {"already selected"});
}

}  // namespace test
