#pragma once

#include <cudacompat/bundle.hpp>
#include <cudacompat/detail/slot.hpp>

#include "module/module_state.hpp"

// Every module of the process, and the slots through which the hot path finds their kernels.
namespace cudacompat::load {

struct held_module {
  std::shared_ptr<module_state> in;
  std::shared_ptr<const void> owner;  ///< For the handles; see `detail::handle`.
};

/// The module of this bundle and these options in the current context; made if there is none.
held_module module_for(const bundle& code, const options& options);

/// A private module like `model`, which shares its compiled source.
held_module trial_module(const held_module& model, const options& options);

/// Null once its context has been found dead.
std::shared_ptr<module_state> find_module(const detail::code_ref& code);

/// Fails unless the context of the code is, or can be made, current.
std::shared_ptr<module_state> current_module(const detail::code_ref& code);

void publish(std::string_view name, std::uint64_t signature, const detail::code_ref& code);

/// Unloads every module of a bundle that is going away.
void forget_bundle(std::uint64_t bundle_id) noexcept;

/// Gives back all that the library holds, as before it is unloaded. Nothing may be using it.
void forget_everything() noexcept;

}  // namespace cudacompat::load
