#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "common/failure.hpp"

// Every reader gets at its input through these, so none can read out of bounds. All the formats
// are little-endian, as is every host that runs CUDA.
namespace cudacompat::format {

[[noreturn]] inline void damaged(std::string_view problem) {
  fail(errc::invalid_image, "the data is damaged (", problem, ").");
}

inline void require(bool holds, const char* otherwise) {
  if (!holds) damaged(otherwise);
}

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  require(offset <= bytes.size() && size <= bytes.size() - offset, "it is cut short");
  return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  static_assert(std::is_trivially_copyable_v<T>);
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

/// The string that starts at `offset` and ends at a zero byte.
inline std::string_view string_at(std::string_view table, std::uint64_t offset) {
  const std::size_t end = table.find('\0', offset);
  require(end != std::string_view::npos, "a name lies outside its table");
  return table.substr(offset, end - offset);
}

template <class T>
std::string_view bytes_of(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would not be reproducible");
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace cudacompat::format
