#pragma once

#include <cudacompat/detail/slot.hpp>

// The writing side of the hot path's table.
namespace cudacompat::load {

/// `callbacks` is the identity of the stateful callbacks that the slot lasts no longer than, or 0.
void publish(std::string_view name, std::uint64_t signature, const detail::code_ref& code,
             std::uint64_t callbacks);

/// Each vacates slots that nobody can be asking for any more.
void forget_slots_of_module(std::uint64_t module_key, std::uint64_t context) noexcept;
void forget_callbacks(std::uint64_t identity) noexcept;

/// Frees them all. No other thread may be using the library.
void free_slots() noexcept;

}  // namespace cudacompat::load
