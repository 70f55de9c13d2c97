#include "format/bundle/source_package.hpp"

#include "format/base/bytes.hpp"

// Five lists, a flag byte and two more lists. A list is a 32-bit count and its strings, each a
// 32-bit size and bytes.
namespace cudacompat::format {
namespace {

void put(std::string& out, const std::string& text) {
  out.append(bytes_of(static_cast<std::uint32_t>(text.size()))).append(text);
}

void put(std::string& out, const source_file& file) {
  put(out, file.name);
  put(out, file.text);
}

template <class Item>
void put(std::string& out, const std::vector<Item>& items) {
  out += bytes_of(static_cast<std::uint32_t>(items.size()));
  for (const Item& item : items) put(out, item);
}

std::uint32_t take_count(std::string_view& in) {
  const auto count = read_at<std::uint32_t>(in, 0);
  in.remove_prefix(sizeof count);
  return count;
}

void take(std::string_view& in, std::string& text) {
  const std::uint32_t size = take_count(in);
  text = slice(in, 0, size);
  in.remove_prefix(size);
}

void take(std::string_view& in, source_file& file) {
  take(in, file.name);
  take(in, file.text);
}

template <class Item>
void take(std::string_view& in, std::vector<Item>& items) {
  for (std::uint32_t left = take_count(in); left > 0; --left) take(in, items.emplace_back());
}

}  // namespace

std::string write_source_package(const source_package& source) {
  std::string bytes;
  put(bytes, source.files);
  put(bytes, source.toolkit_headers);
  put(bytes, source.options);
  put(bytes, source.definitions);
  put(bytes, source.instantiations);
  bytes += source.carries_includes ? '\1' : '\0';
  put(bytes, source.host_macros);
  put(bytes, source.pre_includes);
  put(bytes, source.separable_kernels);
  return bytes;
}

source_package read_source_package(std::string_view bytes) {
  source_package source;
  take(bytes, source.files);
  take(bytes, source.toolkit_headers);
  take(bytes, source.options);
  take(bytes, source.definitions);
  take(bytes, source.instantiations);
  source.carries_includes = read_at<char>(bytes, 0) != 0;
  bytes.remove_prefix(1);
  if (!bytes.empty()) {  // Format 1 ends here.
    take(bytes, source.host_macros);
    take(bytes, source.pre_includes);
    take(bytes, source.separable_kernels);
  }
  require(!source.files.empty(), "a source part has no source");
  return source;
}

bool mentions(const source_package& source, std::string_view name) {
  for (const source_file& file : source.files) {
    const std::string& text = file.text;
    for (std::size_t at = text.find(name); at < text.size(); at = text.find(name, at + 1)) {
      if ((at == 0 || !is_word(text[at - 1])) && !is_word(text[at + name.size()])) return true;
    }
  }
  return false;
}

}  // namespace cudacompat::format
