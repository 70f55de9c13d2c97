#include "format/names/arithmetic.hpp"

#include <iterator>

#include "common/text.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::format {
namespace {

constexpr long long unknown = -1;
constexpr long long limit = 1LL << 31;
/// From the weakest to the strongest.
constexpr const char* operators[] = {"|", "&", "<< >>", "+ -", "* / %"};

long long apply(std::string_view operation, long long a, long long b) {
  if (a == unknown || b == unknown) return unknown;
  long long value = unknown;
  switch (operation.front()) {
    case '|': value = a | b; break;
    case '&': value = a & b; break;
    case '<': value = b < 31 ? a << b : unknown; break;
    case '>': value = b < 31 ? a >> b : unknown; break;
    case '+': value = a + b; break;
    case '-': value = a - b; break;
    case '*': value = a * b; break;
    default: value = b == 0 ? unknown : operation == "/" ? a / b : a % b;
  }
  return value >= 0 && value < limit ? value : unknown;
}

long long take_expression(std::string_view& text, std::size_t strength);

/// Of a pointer, or of a number type in normal form.
long long size_of(std::string_view type) {
  constexpr std::string_view types_by_size[] = {
      "|bool|char|signed char|unsigned char|", "|short|unsigned short|__half|__nv_bfloat16|",
      "|int|unsigned|float|__half2|__nv_bfloat162|", "|long long|unsigned long long|double|float2|",
      "|float4|double2|"};
  if (type.ends_with("*")) return sizeof(void*);
  if (type == "long" || type == "unsigned long") return sizeof(long);
  for (std::size_t i = 0; i < std::size(types_by_size); ++i) {
    if (types_by_size[i].contains(cat('|', type, '|'))) return 1LL << i;
  }
  return unknown;
}

long long take_operand(std::string_view& text) {
  if (take_prefix(text, "sizeof(")) {
    const std::string_view type = text.substr(0, text.find(')'));
    text.remove_prefix(type.size());
    return take_prefix(text, ")") ? size_of(type) : unknown;
  }

  if (take_prefix(text, "(")) {
    const long long value = take_expression(text, 0);
    return take_prefix(text, ")") ? value : unknown;
  }
  const std::optional<unsigned long long> value = integer_value(take_token(text));
  return value && *value < limit ? static_cast<long long>(*value) : unknown;
}

long long take_expression(std::string_view& text, std::size_t strength) {
  if (strength == std::size(operators)) return take_operand(text);
  long long value = take_expression(text, strength + 1);
  for (bool goes_on = true; goes_on && value != unknown;) {
    goes_on = false;
    for (const std::string_view operation : split(operators[strength], " ")) {
      if (goes_on || !take_prefix(text, operation)) continue;
      value = apply(operation, value, take_expression(text, strength + 1));
      goes_on = true;
    }
  }
  return value;
}

}  // namespace

std::optional<long long> evaluate(std::string_view expression) {
  const bool is_negated = take_prefix(expression, "-");
  const long long value = is_negated ? take_operand(expression) : take_expression(expression, 0);
  if (value == unknown || !expression.empty()) return std::nullopt;
  return is_negated ? -value : value;
}

}  // namespace cudacompat::format
