#include "runtime/errors.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "common/failure.hpp"
#include "common/immortal.hpp"
#include "runtime/call.hpp"
#include "runtime/error_names.hpp"
#include "select/log.hpp"
#include "system/driver.hpp"

namespace cudacompat::runtime {
namespace {

constexpr const char* unrecognized = "unrecognized error code";

/// A program may keep any text that it is given, so none is freed while this code is loaded.
struct error_texts {
  std::mutex mutex;
  std::set<std::string> all;
  std::map<cudaError_t, const char*> latest_explanations;
};

const char* keep(std::string text) {
  system::on_unload([] { immortal<error_texts>().~error_texts(); });
  auto& texts = immortal<error_texts>();
  const std::lock_guard lock(texts.mutex);
  return texts.all.insert(std::move(text)).first->c_str();
}

/// Empty if the code is not known.
std::string_view short_name(cudaError_t code) {
  for (const error_names& run : known_errors) {
    if (code < run.first) break;
    const std::vector<std::string_view> names = split(run.names, " ");
    const auto index = static_cast<std::size_t>(code - run.first);
    if (index < names.size()) return names[index];
  }
  return {};
}

/// "InvalidPitchValue" as "invalid pitch value".
std::string in_words(std::string_view name) {
  const auto is_capital = [&](std::size_t i) {
    return i < name.size() && name[i] >= 'A' && name[i] <= 'Z';
  };
  std::string words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = is_capital(i) && !is_capital(i + 1);
    if (starts_word && i != 0) words += ' ';
    words += starts_word ? static_cast<char>(name[i] - 'A' + 'a') : name[i];
  }
  return words;
}

const char* plain_text(cudaError_t code) {
  if (short_name(code).empty()) return unrecognized;
  // The runtime gives these codes a meaning of its own.
  const bool is_drivers =
      code != cudaErrorCallRequiresNewerDriver && code != cudaErrorInsufficientDriver;
  const char* text = nullptr;
  if (is_drivers) ignoring_failure([&] { system::driver::opened().get_error_string(code, &text); });
  return text != nullptr ? text : keep(in_words(short_name(code)));
}

cudaError_t code_of(const error& failed) {
  switch (static_cast<errc>(failed.code().value())) {
    case errc::no_driver: return cudaErrorInsufficientDriver;
    case errc::stub_driver: return cudaErrorStubLibrary;
    case errc::out_of_memory: return cudaErrorMemoryAllocation;
    case errc::kernel_not_found: return cudaErrorInvalidDeviceFunction;
    case errc::variable_not_found: return cudaErrorInvalidSymbol;
    default: break;
  }
  if (failed.driver_status() != 0) return static_cast<cudaError_t>(failed.driver_status());
  switch (static_cast<errc>(failed.code().value())) {
    case errc::driver_too_old: return cudaErrorInsufficientDriver;
    case errc::invalid_image:
    case errc::unsupported_format: return cudaErrorInvalidKernelImage;
    case errc::invalid_argument: return cudaErrorInvalidValue;
    case errc::wrong_device: return cudaErrorInvalidDevice;
    case errc::context_lost: return cudaErrorContextIsDestroyed;
    default: return cudaErrorUnknown;
  }
}

const char* explanation_of(cudaError_t code) {
  if (this_thread().latest_failure == code) return this_thread().explanation;
  auto& texts = immortal<error_texts>();
  const std::lock_guard lock(texts.mutex);
  const auto found = texts.latest_explanations.find(code);
  return found != texts.latest_explanations.end() ? found->second : nullptr;
}

template <class Make>
const char* text_or_unrecognized(const Make& make) noexcept {
  const char* text = unrecognized;
  ignoring_failure([&] { text = make(); });
  return text;
}

}  // namespace

cudaError_t explain_failure(const error& failed) noexcept {
  const cudaError_t code = code_of(failed);
  ignoring_failure([&] {
    std::string_view plain = plain_text(code);
    if (plain.ends_with(".")) plain.remove_suffix(1);
    const char* text = keep(cat(plain, ": ", failed.message()));
    this_thread().fresh_explanation = text;
    if (this_thread().explanation != text) load::log_failure({}, failed);
    auto& texts = immortal<error_texts>();
    const std::lock_guard lock(texts.mutex);
    texts.latest_explanations[code] = text;
  });
  return code;
}

CUDACOMPAT_API cudaError_t cudaGetLastError() {
  return std::exchange(this_thread().last_error, cudaSuccess);
}

CUDACOMPAT_API cudaError_t cudaPeekAtLastError() { return this_thread().last_error; }

CUDACOMPAT_API const char* cudaGetErrorName(cudaError_t error) {
  if (error == cudaSuccess) return "cudaSuccess";
  return text_or_unrecognized([&] {
    return short_name(error).empty() ? unrecognized : keep(cat("cudaError", short_name(error)));
  });
}

CUDACOMPAT_API const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaSuccess) return "no error";
  return text_or_unrecognized([&] {
    const char* explained = explanation_of(error);
    return explained != nullptr ? explained : plain_text(error);
  });
}

}  // namespace cudacompat::runtime
