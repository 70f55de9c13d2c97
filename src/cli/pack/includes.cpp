#include "cli/pack/includes.hpp"

#include <algorithm>

#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "format/bundle/lookup.hpp"
#include "format/names/names.hpp"
#include "source/compiler.hpp"
#include "source/standard_headers.hpp"
#include "system/file.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

bool declares_kernel(const format::source_package& source, std::string_view name) {
  for (const source_file& file : source.files) {
    const std::string_view text = file.text;
    for (std::size_t at = 0; (at = text.find("__global__", at)) != std::string_view::npos; ++at) {
      const std::string_view head = text.substr(at, text.find_first_of("{;", at) - at);
      if (format::mentions({{{"", std::string(head.substr(0, head.rfind('(')))}}}, name))
        return true;
    }
  }
  return false;
}

}  // namespace

include_collector::include_collector(const project& work, const source_unit& source,
                                     const toolkit* tools, const std::set<include_site>* followed)
    : work_(work), tools_(tools), source_{source.path, false}, followed_(followed) {
  if (tools != nullptr) toolkit_folders_ = tools->include_directories;
  for (const source_file& header : load::standard_headers()) supplied_.insert(header.name);
  name_for(source_);
  for (const std::string& header : work.options.pre_includes) {
    const std::optional<found_file> file = resolve(header, &source_, false);
    package.pre_includes.push_back(file ? name_for(*file) : header);
  }
  read_pending();
}

bool include_collector::add_named(const std::string& name) {
  const std::optional<found_file> file = resolve(name, &source_, true);
  if (!file || !taken_.insert("alias " + name).second) return false;
  const std::string own_name = name_for(*file);
  read_pending();
  if (own_name != name) {
    package.files.push_back({name, cat("#include <", own_name, ">\n")});
    paths.emplace_back();
  }
  return true;
}

auto include_collector::resolve(std::string_view name, const found_file* from, bool is_quoted) const
    -> std::optional<found_file> {
  std::optional<found_file> found;
  const auto look_in = [&](const fs::path& folder, bool is_toolkits) {
    std::error_code ignored;
    const fs::path path = folder / utf8_path(name);
    if (!found && fs::is_regular_file(path, ignored) && (!is_toolkits || tools_->owns_header(path)))
      found = {system::real_path(path), is_toolkits};
  };
  const bool is_supplied = supplied_.contains(std::string(name));
  // Ours stand in for those at the top of the toolkit's folder, but not for cuda/std/cstddef.
  const bool is_at_top = std::ranges::count(toolkit_folders_, from->path.parent_path()) != 0;
  if (is_quoted && !(is_supplied && is_at_top))
    look_in(from->path.parent_path(), from->is_toolkits);
  for (const fs::path& folder : work_.include_directories) {
    // Projects often list the toolkit's own folders too.
    const bool is_toolkits = std::ranges::count(toolkit_folders_, folder) != 0;
    const fs::path path = folder / utf8_path(name);
    if (!is_toolkits || (system::is_present(path) && !tools_->owns_header(path)))
      look_in(folder, false);
  }
  for (const fs::path& folder : toolkit_folders_) {
    if (!is_supplied) look_in(folder, true);
  }
  return found;
}

std::string include_collector::name_for(const found_file& file) {
  if (const auto known = names_.find(file.path); known != names_.end()) return known->second;
  std::vector<fs::path> roots = file.is_toolkits ? toolkit_folders_ : work_.include_directories;
  if (!file.is_toolkits) roots.push_back(source_.path.parent_path());

  std::string name;
  for (const fs::path& root : roots) {
    const std::string relative = generic_utf8(file.path.lexically_relative(root));
    const bool is_inside = !relative.empty() && !relative.starts_with("..");
    if (is_inside && (name.empty() || relative.size() < name.size())) name = relative;
  }
  if (name.empty()) name = utf8(file.path.filename());
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return !is_word(c) && !std::string_view("/.-+").contains({&c, 1}); }, '_');
  while (supplied_.contains(name) || !taken_.insert(name).second) name.insert(0, "other/");
  pending_.push_back(file);
  return names_[file.path] = name;
}

void include_collector::read_pending() {
  for (std::size_t i = 0; i < pending_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    const found_file file = pending_[i];
    work_.notes.depends_on(file.path);
    std::string bytes(without_bom(system::read_file(file.path)));
    std::erase(bytes, '\r');
    std::size_t place = 0;
    const auto rewritten = [&](const load::directive& each) -> std::optional<std::string> {
      const include_site site{file.path, place++};
      if (!file.is_toolkits && each.text.contains("__has_include"))
        return with_answers(each.text, file);
      const bool is_followed =
          file.is_toolkits || followed_ == nullptr || followed_->contains(site);
      if (each.included.empty() || !is_followed) return std::nullopt;
      const std::optional<found_file> header = resolve(each.header(), &file, each.is_quoted());
      return header ? std::optional(load::including(each, name_for(*header))) : std::nullopt;
    };
    std::string text = load::with_directives(bytes, rewritten) + '\n';
    (file.is_toolkits ? package.toolkit_headers : package.files)
        .push_back({names_[file.path], std::move(text)});
    if (!file.is_toolkits) paths.push_back(file.path);
  }
  pending_.clear();
}

/// NVRTC would not find a file under its old name, nor one that is only asked about.
std::string include_collector::with_answers(std::string_view condition,
                                            const found_file& from) const {
  constexpr std::string_view question = "__has_include";
  std::string answered(condition);
  for (std::size_t at = 0; (at = answered.find(question, at)) != std::string::npos; ++at) {
    const std::size_t end = answered.find(')', at);
    std::string_view name =
        trim(std::string_view(answered).substr(at + question.size(), end - at - question.size()));
    if (end == std::string::npos || !take_prefix(name, "(") || (name = trim(name)).size() < 3)
      continue;
    if (resolve(name.substr(1, name.size() - 2), &from, name.front() == '"'))
      answered.replace(at, end + 1 - at, "1");
  }
  return answered;
}

format::source_package users_files(const project& work, const source_unit& source) {
  return include_collector(work, source, nullptr).package;
}

void assign_instantiations(project& work, const std::vector<std::string>& instantiations) {
  if (instantiations.empty()) return;
  if (work.sources.empty())
    fail(errc::invalid_argument, "--instantiate needs a .cu source that has the template.");
  std::vector<format::source_package> texts;
  for (const source_unit& source : work.sources) texts.push_back(users_files(work, source));

  for (const std::string& given : instantiations) {
    const format::kernel_name parsed(given);
    const std::string wanted(parsed.kernel);
    load::check_instantiation(wanted);
    const std::string_view name = format::base_name(wanted);
    auto owner =
        std::ranges::find_if(texts, [&](const auto& each) { return declares_kernel(each, name); });
    if (owner == texts.end()) {
      owner = std::ranges::find_if(texts,
                                   [&](const auto& each) { return format::mentions(each, name); });
    }
    if (owner == texts.end()) owner = texts.begin();
    if (!parsed.source.empty()) {
      const auto named = std::ranges::find_if(
          work.sources, [&](const source_unit& each) { return parsed.allows(each.name); });
      if (named == work.sources.end())
        fail(errc::invalid_argument, in_quotes(given), " names a source that is no input.");
      owner = texts.begin() + (named - work.sources.begin());
    }
    work.sources[static_cast<std::size_t>(owner - texts.begin())].instantiations.push_back(wanted);
  }
}

}  // namespace cudacompat::cli
