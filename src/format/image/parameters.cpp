#include "format/image/parameters.hpp"

#include "format/base/bytes.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::format {
namespace {

using detail::parameter;
using detail::parameter_kind;

parameter decode(std::string_view text) {
  parameter decoded;
  decoded.kind = static_cast<parameter_kind>(text.front());
  text.remove_prefix(1);
  decoded.size = static_cast<std::uint32_t>(take_number(text));
  require(!text.empty(), "a parameter list cannot be read");
  std::uint32_t& placement = text.front() == '/' ? decoded.alignment : decoded.offset;
  text.remove_prefix(1);
  placement = static_cast<std::uint32_t>(take_number(text));
  return decoded;
}

const char* noun(parameter_kind kind) {
  return kind == parameter_kind::floating ? "a floating-point number" : "an integer or pointer";
}

/// Empty if they agree. `offset` is where the claimed parameter would lie.
std::string difference(const parameter& real, const parameter& claimed, std::uint64_t offset) {
  if (real.size != claimed.size) return cat("has ", real.size, " bytes, not ", claimed.size);
  if (real.alignment != 0 && real.alignment != claimed.alignment) {
    return cat("is aligned to ", real.alignment, " bytes, not ", claimed.alignment);
  }
  if (real.alignment == 0 && real.offset != offset) {
    return cat("is aligned to start at byte ", real.offset, ", not ", offset);
  }
  const bool both_known =
      real.kind != parameter_kind::other && claimed.kind != parameter_kind::other;
  return both_known && real.kind != claimed.kind
             ? cat("is ", noun(real.kind), ", not ", noun(claimed.kind))
             : std::string();
}

}  // namespace

std::string encode_parameters(const std::vector<parameter>& parameters) {
  std::vector<std::string> words;
  for (const parameter& each : parameters) {
    const bool aligned = each.alignment != 0;
    words.push_back(cat(static_cast<char>(each.kind), each.size, aligned ? '/' : '@',
                        aligned ? each.alignment : each.offset));
  }
  return join(words, " ");
}

std::vector<parameter> decode_parameters(std::string_view encoded) {
  std::vector<parameter> parameters;
  for (const std::string_view word : split(encoded, " ")) parameters.push_back(decode(word));
  return parameters;
}

std::uint64_t size_of_parameters(std::string_view encoded) {
  std::uint64_t end = 0;
  for (const parameter& each : decode_parameters(encoded))
    end = (each.alignment != 0 ? round_up(end, each.alignment) : each.offset) + each.size;
  return end;
}

void check_parameters(std::string_view kernel, std::string_view encoded,
                      const detail::signature& claimed) {
  if (claimed.hash == 0) return;
  const std::vector<parameter> all = decode_parameters(encoded);
  if (all.size() != claimed.count) {
    fail(errc::signature_mismatch, "Kernel ", in_quotes(kernel), " takes ", all.size(),
         " parameters, but the type given to select() has ", claimed.count, ".");
  }
  std::uint64_t end = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const parameter& real = all[i];
    const parameter& given = claimed.parameters[i];
    // Beyond 16 bytes, the offset also depends on where the GPU's parameter bank starts.
    const std::uint64_t offset =
        given.alignment > 16 ? real.offset : round_up(end, given.alignment);
    if (const std::string problem = difference(real, given, offset); !problem.empty()) {
      fail(errc::signature_mismatch, "Parameter ", i + 1, " of kernel ", in_quotes(kernel), " ",
           problem, " as in the type given to select().");
    }
    end = offset + given.size;
  }
}

bool parameters_fit(std::string_view encoded, const detail::signature& claimed) {
  return guarded([&] { check_parameters("", encoded, claimed); }).has_value();
}

std::string parameter_types(const detail::signature& claimed) {
  // GCC and clang end with "F = void(int*)]", and MSVC with "<void(int *)>(void)".
  std::string_view type = claimed.spelling;
  type = type.ends_with("]") ? text_after(type, "F = ") : text_after(type, "<");
  std::string list(type.substr(0, type.rfind(type.ends_with("]") ? ']' : '>')));
  list.erase(0, list.find('('));
  for (const std::string_view unnamed : {"{anonymous}::", "(anonymous namespace)::"}) {
    for (std::size_t at = 0; (at = list.find(unnamed)) != std::string::npos;)
      list.erase(at, unnamed.size());
  }
  return key_form(normal_form(list));
}

}  // namespace cudacompat::format
