#pragma once

#include <cudacompat/detail/hash.hpp>
#include <cudacompat/detail/visibility.hpp>

#include <cstddef>
#include <type_traits>

namespace cudacompat::detail {

/// `other` is a structure, or a scalar whose kind the code does not record.
enum class parameter_kind : char { integer = 'i', floating = 'f', other = 'b' };

struct parameter {
  std::uint32_t size = 0;
  std::uint32_t alignment = 0;  ///< 0 where only the offset is known, as in a ready cubin.
  parameter_kind kind = parameter_kind::other;
  std::uint32_t offset = 0;  ///< Set only where the alignment is not.
};

/// The parameters that the app claims for a kernel. `hash` is 0 for an untyped one.
struct signature {
  const parameter* parameters = nullptr;
  std::size_t count = 0;
  std::uint64_t hash = 0;
  const char* spelling = "";  ///< Holds the type's name, which tells `int*` from `float*`.
};

template <class T>
constexpr parameter parameter_of() {
  static_assert(!std::is_reference_v<T>, "cudacompat: a kernel cannot take a reference");
  const parameter_kind scalar =
      std::is_floating_point_v<T> ? parameter_kind::floating : parameter_kind::integer;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer to a structure.
  return {sizeof(T), alignof(T), std::is_scalar_v<T> ? scalar : parameter_kind::other};
}

template <class F>
constexpr const char* spelling_of() {
#ifdef _MSC_VER
  return __FUNCSIG__;
#else
  return __PRETTY_FUNCTION__;
#endif
}

constexpr signature make_signature(const parameter* parameters, std::size_t count,
                                   const char* spelling) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < count; ++i) {
    hash = mix(mix(mix(hash, parameters[i].size), parameters[i].alignment),
               static_cast<std::uint64_t>(parameters[i].kind));
  }
  for (const char* letter = spelling; *letter != 0; ++letter)
    hash = mix(hash, static_cast<unsigned char>(*letter));
  return {parameters, count, hash | 1, spelling};
}

template <class F>
struct CUDACOMPAT_LOCAL signature_of {
  static_assert(sizeof(F*) == 0, "cudacompat: write the kernel's type as void(parameters...)");
};

template <>
struct signature_of<void> {
  static constexpr signature get() { return {}; }
};

template <class... Parameters>
struct CUDACOMPAT_LOCAL signature_of<void(Parameters...)> {
  static constexpr parameter list[] = {parameter_of<Parameters>()..., {}};
  static constexpr signature get() {
    return make_signature(list, sizeof...(Parameters), spelling_of<void(Parameters...)>());
  }
};

}  // namespace cudacompat::detail
