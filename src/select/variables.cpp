#include <cudacompat/global.hpp>

#include <set>

#include "format/names/names.hpp"
#include "select/registry.hpp"

namespace cudacompat::detail {
namespace {

using load::module_state;

/// One copy of a variable, loaded or not.
struct sighting {
  load::variant_loader* from;
  std::uint32_t part;
  format::variable_record record;

  std::string_view name() const { return from->reader().text(record.name); }
};

std::vector<sighting> all_sightings(const module_state& in) {
  std::vector<sighting> found;
  for (load::variant_loader* from : in.loaders_in_use()) {
    const format::bundle_reader& reader = from->reader();
    const format::variant_record variant = reader.variant(from->location.variant);
    for (std::uint32_t part = variant.first_part; part < variant.first_part + variant.part_count;
         ++part) {
      for (const format::variable_record& record : reader.variables(reader.part(part))) {
        found.push_back({from, part, record});
      }
    }
  }
  return found;
}

/// The copies of the one variable that `name` means.
std::vector<sighting> look_up(const module_state& in, std::string_view name,
                              std::optional<std::uint32_t> own_unit) {
  const std::string wanted = format::normal_form(format::readable_name(name));
  const std::vector<sighting> all = all_sightings(in);
  std::vector<sighting> best;
  int best_score = 1;
  for (const sighting& each : all) {
    const int likeness = each.name() == wanted                      ? 2
                         : format::base_name(each.name()) == wanted ? 1
                                                                    : 0;
    const int score =
        likeness == 0 ? 0 : likeness * 2 + (own_unit == each.from->unit_of(each.part) ? 1 : 0);
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(each);
    best_score = std::max(best_score, score);
  }
  if (best.empty()) {
    std::vector<std::string_view> known;
    known.reserve(all.size());
    for (const sighting& each : all) known.push_back(each.name());
    fail(errc::variable_not_found, "The code has no variable ", in_quotes(name),
         format::suggest(name, known), ".");
  }
  std::set<std::string> names;
  std::set<std::uint32_t> units;
  for (const sighting& each : best) {
    names.insert(in_quotes(each.from->identity_of(each.record)));
    units.insert(each.from->unit_of(each.part));
  }
  if (names.size() > 1) {
    fail(errc::ambiguous_name, in_quotes(name), " names several variables: ", join(names, ", "),
         ".");
  }
  if (units.size() > 1) {
    fail(errc::ambiguous_name, "Several sources have a variable ", in_quotes(name),
         "; ask a kernel of the source that you mean for it.");
  }
  return best;
}

/// A part that cannot join the module is left out; then none of its kernels can be selected either.
void try_to_load(module_state& in, const sighting& copy, const code_ref& code) {
  try {
    std::vector<load::needed_part> parts = {{copy.from, copy.part}};
    in.check_fit(parts, code.target);
    parts.front().loaded = copy.from->load(copy.part);
    in.commit(parts, code.target, in.selection(code.selection).log);
  } catch (const load::refusal&) {
  }
}

/// The number of the variable that `name` means, of which a copy is then loaded.
std::uint32_t resolve(module_state& in, std::string_view name, const code_ref& code) {
  const module_state::variable_query query = in.query_for(name, code.selection);
  if (const std::optional<std::uint32_t> known = in.answer_to(query)) return *known;

  const std::vector<sighting> copies = look_up(in, name, query.own_unit);
  const std::uint32_t index = in.variable_index(*copies[0].from, copies[0].part, copies[0].record);
  const auto has_copy = [&] {
    return in.with_variable(index, [](const load::variable& each) { return each.has_copy(); });
  };
  for (const sighting& copy : copies) {
    if (!has_copy()) try_to_load(in, copy, code);
  }
  if (!has_copy()) {
    fail(errc::no_compatible_code, "The code that holds variable ", in_quotes(name),
         " cannot be loaded here; select a kernel that uses it to learn why.");
  }
  in.note_answer(query, index);
  return index;
}

std::size_t offset_of(const variable_ref& variable, element_range range) {
  const std::size_t size = variable.bytes / range.element_size;
  if (range.first > size || range.count > size - range.first) {
    fail(errc::invalid_argument, "The variable has ", size, " elements, so ", range.count,
         " from index ", range.first, " on do not fit.");
  }
  return range.first * range.element_size;
}

bool is_capturing(const system::driver& cuda, CUstream_st* stream) {
  int state = 0;
  if (cuda.stream_is_capturing)
    cuda.check(cuda.stream_is_capturing(stream, &state), "use the stream");
  return state != 0;
}

}  // namespace

result<variable_ref> find_variable(const handle& in, std::string_view name,
                                   std::size_t element_size) noexcept {
  return guarded([&] {
    const std::shared_ptr<module_state> owner = load::current_module(in.code);
    const std::uint32_t index = resolve(*owner, name, in.code);
    return owner->with_variable(index, [&](load::variable& variable) {
      if (variable.size % element_size != 0) {
        fail(errc::signature_mismatch, "Variable ", in_quotes(name), " has ", variable.size,
             " bytes, which is no whole number of the ", element_size,
             "-byte type given to global().");
      }
      const system::device_address address = variable.is_constant ? 0 : variable.first_address();
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return variable_ref{in, index, variable.size, reinterpret_cast<void*>(address)};
    });
  });
}

result<void> write_variable(const variable_ref& variable, const void* from, element_range range,
                            const stream_ref* stream) noexcept {
  return guarded([&] {
    const std::size_t offset = offset_of(variable, range);
    const std::shared_ptr<module_state> owner = load::current_module(variable.in.code);
    if (range.count == 0) return;
    const system::driver& cuda = owner->context->cuda;
    CUstream_st* queue = stream != nullptr ? stream->native_handle() : nullptr;

    // A graph can only reach the copies that exist when it is captured, so all of them must.
    const bool captures = stream != nullptr && is_capturing(cuda, queue);
    for (const sighting& copy : captures ? all_sightings(*owner) : std::vector<sighting>()) {
      if (owner->variable_index(*copy.from, copy.part, copy.record) == variable.index) {
        try_to_load(*owner, copy, variable.in.code);
      }
    }
    const std::string_view bytes(static_cast<const char*>(from), range.count * range.element_size);
    owner->with_variable(variable.index, [&](load::variable& target) {
      target.write(*owner->context, offset, bytes, queue, captures);
    });
    if (stream == nullptr) cuda.check(cuda.stream_synchronize(queue), "write the variable");
  });
}

result<void> read_variable(const variable_ref& variable, void* to, element_range range,
                           stream_ref stream) noexcept {
  return guarded([&] {
    const std::size_t offset = offset_of(variable, range);
    const std::shared_ptr<module_state> owner = load::current_module(variable.in.code);
    if (range.count == 0) return;
    const system::driver& cuda = owner->context->cuda;
    const system::device_address address = owner->with_variable(
        variable.index, [](load::variable& source) { return source.first_address(); });
    cuda.check(cuda.download(to, address + offset, range.count * range.element_size,
                             stream.native_handle()),
               "read the variable");
    cuda.check(cuda.stream_synchronize(stream.native_handle()), "read the variable");
  });
}

}  // namespace cudacompat::detail
