#include <cudacompat/bundle.hpp>

#include "format/bundle/ingest.hpp"
#include "format/bundle/source_package.hpp"
#include "format/bundle/storage.hpp"
#include "format/bundle/writer.hpp"
#include "select/registry.hpp"
#include "source/compiler_options.hpp"

namespace cudacompat {
namespace {

bundle bundle_of(const load::shared_reader& reader) {
  const std::string_view header = format::bytes_of(reader->header());
  const std::uint64_t id =
      detail::bundle_access::id(detail::bundle_access::owning(header, nullptr));
  const auto end = [id](const load::bundle_storage* storage) {
    load::forget_bundle(id);
    delete storage;
  };
  return detail::bundle_access::owning(
      header, std::shared_ptr<const load::bundle_storage>(new load::bundle_storage{reader}, end));
}

bundle bundle_of(const std::vector<format::build>& builds, std::string_view label) {
  return bundle_of(load::reader_owning(format::write_bundle(builds, label)));
}

}  // namespace

result<bundle> bundle::open(std::string_view path) noexcept {
  return guarded([&] {
    const std::filesystem::path place = std::filesystem::u8path(path);
    const auto file = std::make_shared<const system::file>(place, system::file::mode::read);
    const std::uint64_t size = file->size();
    return with_subject(cat("Cannot use ", in_quotes(path)), [&] {
      if (format::is_bundle(file->read(0, format::bundle_magic.size()))) {
        return bundle_of(load::reader_owning(file));
      }
      return bundle_of(format::builds_in(file->read(0, size)), place.stem().u8string());
    });
  });
}

result<bundle> bundle::from_images(const std::vector<std::string_view>& images) noexcept {
  return guarded([&] {
    std::vector<format::build> builds;
    for (std::size_t i = 0; i < images.size(); ++i) {
      for (format::build& each : with_subject(cat("Cannot use image ", i + 1),
                                              [&] { return format::builds_in(images[i]); })) {
        builds.push_back(std::move(each));
      }
    }
    return bundle_of(builds, "");
  });
}

result<bundle> bundle::from_source(std::string_view text, const std::vector<source_file>& headers,
                                   const std::vector<std::string>& compiler_options) noexcept {
  return guarded([&] {
    const format::compiler_options parsed(compiler_options);
    if (!parsed.include_directories.empty()) {
      fail(
          errc::invalid_argument,
          "A source bundle cannot read headers from a folder; pass each one's text instead of -I.");
    }
    format::source_package source{{{"source.cu", std::string(without_bom(text))}}};
    for (const source_file& header : headers) {
      source.files.push_back({header.name, std::string(without_bom(header.text))});
    }
    source.carries_includes = false;
    source.options = parsed.others;
    source.definitions = format::last_of_each(parsed.definitions);
    const format::part whole{format::write_source_package(source), {}};
    return bundle_of({format::build{{code_kind::source}, {whole}}}, "");
  });
}

}  // namespace cudacompat
