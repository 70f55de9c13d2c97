// The part of the comparison with nvcc that needs no GPU; tests/gpu/generated_test.cu has the rest.
#include <map>

#include "format/bundle/part_unpacker.hpp"
#include "generated/built_module.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

namespace format = cc::format;

/// How often each variable is defined, by the text itself. Literals are left to the GPU's test,
/// since one that is only read may be copied.
std::map<std::string, int> definitions_in(std::string_view ptx) {
  std::map<std::string, int> counts;
  for (const std::string_view line : cc::split(ptx, "\n")) {
    const bool defines =
        line.starts_with(".global") || line.starts_with(".const") || line.contains("{ .global");
    const bool is_ours =
        line.contains("$str") || line.contains(" __") || line.contains("cudacompat_addresses");
    if (defines && !is_ours) ++counts[std::string(line.substr(0, line.find(';')))];
  }
  return counts;
}

/// Each slot of the kernel's part has the address of the variable that the bundle says it is for.
int check_slots(const format::bundle_reader& reader, std::uint32_t variant, std::uint32_t kernel,
                const cc::module& loaded) {
  const auto user = must(loaded.kernel(reader.text(reader.kernel(kernel).name)));
  const auto* slot =
      static_cast<char* const*>(simulated_variable(user.native_handle(), "cudacompat_addresses"));
  int checked = 0;
  for (const auto& variable : reader.variables(reader.part(reader.entry(variant, kernel).part))) {
    if (variable.is_imported == 0) continue;
    REQUIRE(slot != nullptr);
    CHECK(*slot != nullptr);
    if (variable.space != format::memory_space::literal)
      CHECK(*slot == must(user.global<char>(reader.text(variable.name))).address());
    ++slot;
    ++checked;
  }
  return checked;
}

}  // namespace

TEST_CASE("generated modules define each variable once, assemble, and are linked at load") {
  const simulated_machine machine;
  const scoped_environment force("CUDACOMPAT_FORCE", "ptx");
  int slots = 0;
  for (const auto& module : build_modules(12, 90)) {
    INFO(module->source.substr(module->source.rfind("tickets2")));
    const std::string bytes = module->files.read("out.ccb");
    const format::bundle_reader reader(bytes);
    constexpr std::uint32_t ptx = 1;
    REQUIRE(reader.describe(ptx).kind == cc::code_kind::ptx);
    CHECK(reader.describe(ptx).widened);  // So ptxas has taken every part.
    std::string all_parts;
    for (std::uint32_t i = 0; i < reader.variant(ptx).part_count; ++i)
      all_parts += cc::format::unpack_part(reader, reader.variant(ptx).first_part + i);
    const std::map<std::string, int> definitions = definitions_in(all_parts);
    CHECK(definitions.size() >= 15);
    for (const auto& each : definitions) CHECK_MESSAGE(each.second == 1, each.first);

    const cc::module loaded = must(cc::select(module->packed()));
    for (std::uint32_t kernel = 0; kernel < reader.kernel_count(); ++kernel)
      slots += check_slots(reader, ptx, kernel, loaded);
  }
  CHECK(slots > 20);
}

}  // namespace test
