#pragma once

#include <cudacompat/bundle.hpp>
#include <cudacompat/options.hpp>

#include "module/module_state.hpp"

// Every module of the process.
namespace cudacompat::load {

struct held_module {
  std::shared_ptr<module_state> state;
  std::shared_ptr<const void> owner;  ///< For the handles; see `detail::handle`.
  std::uint64_t slot_key;
};

/// Fails if an embedded bundle is damaged.
format::shared_reader reader_of(const bundle& code);
/// A bundle whose modules end with its last copy and handle.
bundle bundle_owning(const format::shared_reader& reader);

/// The module of this bundle and these options in the current context; made if there is none.
held_module module_for(const bundle& code, const options& options);
/// A private module like `model`, which shares its compiled source.
held_module trial_module(const held_module& model);

/// Null once its context has been found dead.
std::shared_ptr<module_state> find_module(const detail::code_ref& code);
/// Fails unless the context of the code is, or can be made, current.
held_module current_module(const detail::handle& loaded);

/// Gives back all that was selected, as before the library is unloaded. Nothing may be using it.
void forget_modules() noexcept;

}  // namespace cudacompat::load
