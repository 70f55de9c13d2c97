#include "source/compiler_options.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "common/failure.hpp"
#include "source/nvcc_option_table.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

using words = std::vector<std::string>;

struct given_option {
  const nvcc_option* known = nullptr;
  std::optional<std::string> value = {};

  bool is_list() const { return known->long_name.ends_with(","); }
  bool takes_value() const { return is_list() || known->long_name.ends_with("="); }
  std::string_view name() const {
    return known->long_name.substr(0, known->long_name.size() - (takes_value() ? 1 : 0));
  }
  std::string spelling() const { return cat("--", name(), value ? "=" + *value : ""); }
};

/// With its value, if that is in the same word. A whole name beats "-Dname" or "-O3".
given_option identify(std::string_view word) {
  given_option joined;
  for (const nvcc_option& each : nvcc_option_table) {
    const given_option found{&each};
    for (const std::string& name : {cat("--", found.name()), cat('-', each.short_name)}) {
      std::string_view rest = word;
      if (!take_prefix(rest, name)) continue;
      if (rest.empty()) return {&each};
      if (found.takes_value() && take_prefix(rest, "=")) return {&each, std::string(rest)};
      const bool may_join =
          name.size() == 2 && (std::string_view("DUILl").contains(each.short_name) ||
                               std::ranges::all_of(rest, is_digit));
      if (found.takes_value() && may_join) joined = {&each, std::string(rest)};
    }
  }
  return joined;
}

/// At the separators that are neither in quotes nor behind a backslash. The quotes stay.
words split_outside_quotes(std::string_view text, std::string_view separators) {
  words pieces(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view next = text.substr(i + 1, 1);
    if (text[i] == '\\' && !next.empty() && (next == "\"" || separators.contains(next))) {
      if (next == "\"") pieces.back() += '\\';
      pieces.back() += text[++i];
    } else if (!is_quoted && separators.contains(text.substr(i, 1))) {
      pieces.emplace_back();
    } else {
      is_quoted ^= text[i] == '"';
      pieces.back() += text[i];
    }
  }
  std::erase(pieces, "");
  return pieces;
}

/// Takes out one level of quoting: quotes go, and those behind a backslash stay.
std::string unquoted(std::string_view word, bool keeps_plain_quotes = false) {
  std::string plain;
  for (; !word.empty(); word.remove_prefix(1)) {
    const bool is_escaped = word.starts_with("\\\"");
    if (is_escaped) word.remove_prefix(1);
    if (word.front() != '"' || is_escaped || keeps_plain_quotes) plain += word.front();
  }
  return plain;
}

bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_word);
}

/// What cannot start a definition belongs to the value before it, as in "PAIR=(1, 2)".
words definitions_in(std::string_view list) {
  words definitions;
  for (const std::string& piece : split_outside_quotes(list, ",")) {
    if (definitions.empty() || is_identifier(macro_in(piece))) {
      definitions.push_back(unquoted(piece, true));
    } else {
      definitions.back() += ',' + unquoted(piece, true);
    }
  }
  return definitions;
}

class option_reader {
 public:
  option_reader(compiler_options& result, const compiler_options::file_reader& read)
      : result_(result), read_(read) {}

  void read(const words& given, int depth = 0) {
    for (std::size_t at = 0; at < given.size(); ++at) {
      given_option option = identify(given[at]);
      if (option.known == nullptr) {
        result_.others.push_back(given[at]);
        continue;
      }
      if (option.takes_value() && !option.value) {
        if (at + 1 == given.size())
          fail(errc::invalid_argument, "Option ", given[at], " needs a value.");
        option.value = given[++at];
      }
      take(option, depth);
    }
  }

  /// nvcc puts what is meant for the host compiler before its own options.
  void finish() {
    for (std::size_t at = 0; at < for_host_.size(); ++at) take_for_host(at);
    for (const auto& [role, value] : for_preprocessor_) apply(role, value);
    if (is_relocatable_) result_.linking = std::max(result_.linking, device_linking::plain);
    if (result_.linking != device_linking::none)
      result_.others.emplace_back("--relocatable-device-code=true");
    for (const auto& [name, definition] : macros_) {
      (definition ? result_.definitions : result_.undefinitions)
          .push_back(definition.value_or(name));
    }
  }

 private:
  void take(const given_option& option, int depth) {
    const option_role role = option.known->role;
    if (role == option_role::define) {
      for (std::string& each : definitions_in(*option.value))
        for_preprocessor_.emplace_back(role, std::move(each));
    } else if (role == option_role::host_options || role == option_role::ptxas_options) {
      for (const std::string& list : split_outside_quotes(*option.value, ",")) {
        // A shell reads these, so quotes around them all hold nothing together.
        const bool is_wrapped = list.front() == '"' && list.find('"', 1) == list.size() - 1;
        for (const std::string& each :
             split_outside_quotes(is_wrapped ? unquoted(list) : list, " ")) {
          if (role == option_role::host_options) for_host_.push_back(each);
          if (role == option_role::ptxas_options)
            result_.others.push_back("--ptxas-options=" + each);
        }
      }
    } else if (option.is_list()) {
      for (const std::string& each : split_outside_quotes(*option.value, ",")) {
        if (role == option_role::options_file) {
          read_file(unquoted(each), depth);
        } else {
          for_preprocessor_.emplace_back(role, unquoted(each));
        }
      }
    } else if (role == option_role::relocatable) {
      if (option.value && option.value != "true" && option.value != "false")
        fail(errc::invalid_argument, "Option ", in_quotes(option.spelling()),
             " takes true or false.");
      is_relocatable_ = option.value != "false";
    } else if (role == option_role::link_time) {
      result_.linking = device_linking::optimising;
    } else if (role != option_role::needless) {
      result_.others.push_back(option.spelling());
    }
  }

  void read_file(const std::string& path, int depth) {
    constexpr int deepest = 16;
    if (!read_ || depth == deepest) {
      fail(errc::invalid_argument, "Options file ", in_quotes(path),
           read_ ? " includes itself." : " cannot be read here; pass its options instead.");
    }
    read(split_options(read_(path)), depth + 1);
  }

  void take_for_host(std::size_t& at) {
    constexpr std::pair<std::string_view, option_role> for_preprocessor[] = {
        {"D", option_role::define},
        {"U", option_role::undefine},
        {"I", option_role::include_directory},
        {"isystem", option_role::system_include_directory},
        {"include", option_role::pre_include}};
    for (const auto& [name, role] : for_preprocessor) {
      std::string_view rest = for_host_[at];
      const bool has_dash =
          take_prefix(rest, "-") || (system::is_windows && take_prefix(rest, "/"));
      if (!has_dash || !take_prefix(rest, name)) continue;
      if (rest.empty() && at + 1 < for_host_.size()) rest = for_host_[++at];
      return apply(role, unquoted(rest));
    }
    result_.others.push_back("--compiler-options=" + as_one_item(for_host_[at]));
  }

  void apply(option_role role, const std::string& value) {
    switch (role) {
      case option_role::define:
        macros_[std::string(macro_in(value))] = normal_definition(value);
        break;
      case option_role::undefine:
        macros_[std::string(macro_in(normal_definition(value)))] = std::nullopt;
        break;
      case option_role::include_directory: result_.include_directories.push_back(value); break;
      case option_role::pre_include: result_.pre_includes.push_back(value); break;
      default: result_.system_include_directories.push_back(value);
    }
  }

  compiler_options& result_;
  const compiler_options::file_reader& read_;
  bool is_relocatable_ = false;
  words for_host_;
  std::vector<std::pair<option_role, std::string>> for_preprocessor_;
  std::map<std::string, std::optional<std::string>> macros_;
};

/// Format 1 stored options as they were given, with a value perhaps in the next word.
std::vector<given_option> read_kept(const words& kept) {
  std::vector<given_option> options;
  for (std::size_t at = 0; at < kept.size(); ++at) {
    given_option option = identify(kept[at]);
    const option_role role = option.known != nullptr ? option.known->role : option_role::same_code;
    if (role != option_role::for_nvrtc && role != option_role::undefine &&
        role != option_role::ptxas_options) {
      continue;
    }
    if (option.takes_value() && !option.value && at + 1 < kept.size()) option.value = kept[++at];
    options.push_back(std::move(option));
  }
  return options;
}

std::string newest_dialect(cuda_version nvrtc) {
  return nvrtc.major >= 12 ? "c++20" : nvrtc.major == 11 ? "c++17" : "c++14";
}

}  // namespace

compiler_options::compiler_options(const words& given, const file_reader& read) {
  option_reader reader(*this, read);
  reader.read(given);
  reader.finish();
}

words split_options(std::string_view text) {
  words found = split_outside_quotes(without_bom(text), " \t\r\n");
  for (std::string& word : found) word = unquoted(word);
  return found;
}

std::string as_one_item(std::string_view value) {
  std::string escaped;
  for (const char letter : value) {
    if (letter == ',' || letter == '"') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

void check_for_bundle(const compiler_options& given) {
  for (const std::string& word : given.others) {
    const nvcc_option* known = identify(word).known;
    if (known == nullptr) continue;
    if (known->role == option_role::target) {
      fail(errc::invalid_argument,
           "Name architectures with --architectures (ARCHITECTURES), not with -", known->short_name,
           ".");
    }
    if (known->role == option_role::other_output)
      fail(errc::invalid_argument, "Option ", in_quotes(word), " cannot be used for a bundle.");
  }
}

words keep_for_source(const compiler_options& given) {
  if (given.linking != device_linking::none) {
    fail(errc::invalid_argument,
         "Source cannot be linked at run time, as -rdc and -dlto ask; drop the option, or ship no "
         "source.");
  }
  const bool forwards_to_host = std::ranges::any_of(
      given.others, [](const std::string& word) { return word.starts_with("--forward-unknown-"); });
  words kept;
  for (const std::string& name : given.undefinitions) kept.push_back("--undefine-macro=" + name);
  for (const std::string& word : given.others) {
    const nvcc_option* known = identify(word).known;
    const bool is_diagnostic = word.starts_with("-W") || word.starts_with("--W") ||
                               (word.starts_with("--cudafe-options") &&
                                (word.contains("diag_") || word.contains("display_error")));
    // nvcc takes these only to forward them, so they are as if behind -Xcompiler.
    const bool is_for_host = known == nullptr && !word.starts_with("-fdevice") &&
                             (word.starts_with("-f") || word.starts_with("-m") ||
                              word.starts_with("-g") || word.starts_with("-p"));
    if (is_diagnostic || (is_for_host && forwards_to_host)) continue;
    if (known == nullptr || known->role == option_role::nvcc_only) {
      fail(errc::invalid_argument, "Option ", in_quotes(word),
           " may change the code, and NVRTC does not have it; drop the option, or ship no source.");
    }
    if (known->role == option_role::for_nvrtc || known->role == option_role::ptxas_options)
      kept.push_back(word);
  }
  return kept;
}

words options_for_nvrtc(const words& kept, cuda_version nvrtc, bool makes_cubin) {
  std::map<std::string_view, std::string> last_of_name = {{"std", "--std=c++17"}};
  words options;
  for (const given_option& option : read_kept(kept)) {
    if (option.known->role == option_role::undefine) options.push_back(option.spelling());
    if (option.known->role == option_role::for_nvrtc && nvrtc >= option.known->since)
      last_of_name[option.name()] = option.spelling();
  }
  last_of_name["std"] = std::min(last_of_name["std"], "--std=" + newest_dialect(nvrtc));
  for (const auto& each : last_of_name) options.push_back(each.second);
  words for_ptxas;
  std::ranges::copy_if(kept, std::back_inserter(for_ptxas), [](const std::string& word) {
    return word.starts_with("--ptxas-options") || word.starts_with("-Xptxas");
  });
  const format::jit_options ptxas =
      makes_cubin ? options_for_jit(for_ptxas) : format::jit_options{};
  if (ptxas.max_registers != 0)
    options.push_back(cat("--ptxas-options=-maxrregcount=", ptxas.max_registers));
  for (const std::string_view each : split(ptxas.others, " "))
    options.push_back(cat("--ptxas-options=", each));
  // NVRTC has no host side, and refuses a function that could only be a host function.
  options.emplace_back("--device-as-default-execution-space");
  if (nvrtc >= cuda_version{11, 5} && !system::is_windows) options.emplace_back("--device-int128");
  // Its own cache would call cuInit behind the app's back, and ours makes it needless.
  if (nvrtc >= cuda_version{12, 9}) options.emplace_back("--no-cache");
  return options;
}

format::jit_options options_for_jit(const words& kept) {
  std::string command;
  for (const given_option& option : read_kept(kept)) {
    const std::string spelling = option.spelling();
    if (option.known->role == option_role::ptxas_options) {
      command += option.value.value_or("") + ' ';
    } else if (option.name() == "maxrregcount" || spelling == "--fmad=false" ||
               spelling == "--device-stack-protector=true") {
      command += spelling + ' ';
    }
  }
  return format::jit_options_in(split(command, " ,"));
}

std::string normal_definition(std::string_view definition) {
  if (!is_identifier(macro_in(definition)) ||
      definition.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos) {
    fail(errc::invalid_argument, in_quotes(definition),
         " is not a definition: write NAME or NAME=VALUE, on one line.");
  }
  return cat(definition, definition.contains("=") ? "" : "=1");
}

std::vector<std::string> last_of_each(const std::vector<std::string>& definitions) {
  std::map<std::string, std::string> by_name;
  for (const std::string& each : definitions) {
    by_name[std::string(macro_in(each))] = each;
  }
  std::vector<std::string> kept;
  kept.reserve(by_name.size());
  for (auto& named : by_name) kept.push_back(std::move(named.second));
  return kept;
}

}  // namespace cudacompat::load
