#include <cudacompat/bundle.hpp>

#include <algorithm>

#include "common/utf8.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/source_package.hpp"
#include "format/bundle/storage.hpp"
#include "format/bundle/writer.hpp"
#include "select/registry.hpp"
#include "source/compiler_options.hpp"
#include "source/directives.hpp"
#include "source/host_types.hpp"
#include "source/standard_headers.hpp"

namespace cudacompat {
namespace {

bundle bundle_of(const std::vector<format::build>& builds, std::string_view label) {
  return load::bundle_owning(format::reader_owning(format::write_bundle(builds, label)));
}

/// The cache knows a source by its bytes, so it must read no file of its own.
void check_self_contained(const format::source_package& source) {
  for (const source_file& file : source.files) {
    for (const load::directive& each : load::directives_in(file.text)) {
      if (each.included.empty() || !utf8_path(each.header()).has_root_directory()) continue;
      const auto has_name = [&](const source_file& given) { return given.name == each.header(); };
      if (std::ranges::none_of(source.files, has_name)) {
        fail(errc::invalid_argument, "A source bundle cannot read ", in_quotes(each.header()),
             " from the disk; pass its text as a header.");
      }
    }
  }
}

format::source_package package_of(std::string_view text, const std::vector<source_file>& headers,
                                  const std::vector<std::string>& compiler_options) {
  const load::compiler_options parsed(compiler_options);
  if (!parsed.include_directories.empty() || !parsed.system_include_directories.empty()) {
    fail(errc::invalid_argument,
         "A source bundle cannot read headers from a folder; pass each one's text instead of -I or "
         "-isystem.");
  }
  format::source_package source{{{"source.cu", std::string(without_bom(text))}}};
  for (const source_file& header : headers) {
    source.files.push_back({header.name, std::string(without_bom(header.text))});
  }
  // Through a file of ours, they are found as the source's own includes are.
  std::string first_includes;
  for (const std::string& name : parsed.pre_includes)
    first_includes += cat("#include <", name, ">\n");
  if (!first_includes.empty()) {
    source.files.push_back({"cudacompat/pre_includes.h", first_includes});
    source.pre_includes = {source.files.back().name};
  }
  check_self_contained(source);
  source.carries_includes = false;
  source.options = load::keep_for_source(parsed);
  source.definitions = parsed.definitions;
  source.host_macros = load::macros_named_by(source, load::default_host_macros());
  const auto is_undefined = [&](const std::string& macro) {
    const std::string name = macro.substr(0, macro.find('='));
    return std::ranges::count(parsed.undefinitions, name) != 0;
  };
  auto& macros = source.host_macros;
  std::erase_if(macros, is_undefined);
  return source;
}

}  // namespace

result<bundle> bundle::open(std::string_view path) noexcept {
  return guarded([&] {
    const std::filesystem::path place = utf8_path(path);
    const auto file = std::make_shared<const system::file>(place, system::file::mode::read);
    const std::uint64_t size = file->size();
    return with_subject(cat("Cannot use ", in_quotes(path)), [&] {
      if (format::is_bundle(file->read(0, format::bundle_magic.size()))) {
        return load::bundle_owning(format::reader_owning(file));
      }
      return bundle_of(format::builds_in(file->read(0, size), utf8(place.filename())),
                       utf8(place.stem()));
    });
  });
}

result<bundle> bundle::from_images(const std::vector<std::string_view>& images) noexcept {
  return guarded([&] {
    std::vector<format::build> builds;
    for (std::size_t i = 0; i < images.size(); ++i) {
      for (format::build& each : with_subject(cat("Cannot use image ", i + 1), [&] {
             return format::builds_in(images[i], cat("image ", i + 1));
           })) {
        builds.push_back(std::move(each));
      }
    }
    return bundle_of(builds, "");
  });
}

result<bundle> bundle::from_source(std::string_view text, const std::vector<source_file>& headers,
                                   const std::vector<std::string>& compiler_options) noexcept {
  return guarded([&] {
    const format::source_package source = package_of(text, headers, compiler_options);
    const format::part whole{format::write_source_package(source), {}};
    return bundle_of({format::build{{code_kind::source}, {whole}}}, "");
  });
}

}  // namespace cudacompat
