#include "code.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace simulated {
namespace {

template <class T>
T at(const char* bytes, std::uint64_t offset) {
  T value;
  std::memcpy(&value, bytes + offset, sizeof value);
  return value;
}

bool has(const std::string& text, const std::string& piece) {
  return text.find(piece) != std::string::npos;
}

int newest_isa(int driver) {
  const std::map<int, int> by_driver = {
      {7000, 42},  {7050, 43},  {8000, 50},  {9000, 60},  {9010, 61},  {9020, 62}, {10000, 63},
      {10010, 64}, {10020, 65}, {12060, 85}, {12070, 86}, {12080, 87}, {12090, 88}};
  const auto listed = by_driver.find(driver);
  return listed != by_driver.end() ? listed->second : (driver / 1000 - 4) * 10 + driver % 1000 / 10;
}

void read_variable(const std::string& line, code& out) {
  std::istringstream words(line.substr(0, line.find_first_of("=;")));
  std::size_t size = 1;
  std::string name;
  for (std::string word; words >> word; name = word) {
    if (word.size() <= 4 && word[0] == '.') size = std::strtoul(&word[2], nullptr, 10) / 8;
  }
  const std::size_t bracket = name.find('[');
  if (bracket != std::string::npos) size *= std::strtoul(&name[bracket + 1], nullptr, 10);
  out.variables[name.substr(0, bracket)].resize(size);
  if (has(line, ".managed")) out.managed.insert(name.substr(0, bracket));
}

code read_ptx(const char* text) {
  code out;
  out.is_ptx = true;
  out.text = text;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    char* end = nullptr;
    if (line.rfind(".version ", 0) == 0) {
      out.isa = static_cast<int>(std::strtol(&line[9], &end, 10)) * 10;
      out.isa += end[1] - '0';
    } else if (line.rfind(".target sm_", 0) == 0) {
      out.sm = static_cast<int>(std::strtol(&line[11], &end, 10));
      out.suffix = *end == 'a' || *end == 'f' ? *end : '\0';
    } else if (const std::size_t entry = line.find(".entry "); entry != std::string::npos) {
      out.kernels.insert(line.substr(entry + 7, line.find('(') - entry - 7));
    } else if (has(line, ".func ") && line[0] == '.') {
      const std::string head = line.substr(0, line.back() == '(' ? line.size() - 1 : line.size());
      (has(line, ".extern") ? out.declared_functions : out.defined_functions)
          .insert(head.substr(head.rfind(' ') + 1));
    } else if (const std::size_t start = line.rfind(".visible ", 0) == 0 ? 9 : 0;
               line.compare(start, 7, ".const ") == 0 || line.compare(start, 8, ".global ") == 0) {
      read_variable(line, out);
    } else if ((has(line, "isspacep.param") || has(line, "bmsk.")) && out.needs_isa == 0) {
      out.needs_isa = 77;
      out.line_that_needs_it = number;
    }
  }
  return out;
}

code read_cubin(const char* elf) {
  const auto header = [&](std::uint64_t index) {
    return elf + at<std::uint64_t>(elf, 40) + index * 64;
  };
  const auto contents = [&](std::uint64_t index) {
    return elf + at<std::uint64_t>(header(index), 24);
  };
  const auto flags = at<std::uint32_t>(elf, 48);
  const bool is_old = elf[8] == 7;
  code out;
  out.sm = static_cast<int>(is_old ? flags & 255 : flags >> 8 & 255);
  out.toolkit = is_old ? at<int>(elf, 20) : 128;
  out.suffix = is_old && (flags & 0x800) != 0 ? 'a' : '\0';
  for (unsigned i = 0; i < at<std::uint16_t>(elf, 60); ++i) {
    const std::string name = contents(at<std::uint16_t>(elf, 62)) + at<std::uint32_t>(header(i), 0);
    const auto size = at<std::uint64_t>(header(i), 32);
    if (name == ".note.nv.cuinfo") out.toolkit = at<int>(contents(i), 28);
    if (name.rfind(".text.", 0) == 0) out.kernels.insert(name.substr(6));
    for (const char suffix : {'a', 'f'}) {
      if (name == ".note.nv.tkinfo" &&
          has({contents(i), size}, "sm_" + std::to_string(out.sm) + suffix))
        out.suffix = suffix;
    }
    for (std::uint64_t offset = 0; name == ".symtab" && offset < size; offset += 24) {
      const char* symbol = contents(i) + offset;
      if ((symbol[4] & 15) != 1) continue;
      const char* variable =
          contents(at<std::uint32_t>(header(i), 40)) + at<std::uint32_t>(symbol, 0);
      out.variables[variable].resize(at<std::uint64_t>(symbol, 16));
      if ((symbol[5] & 4) != 0) out.managed.insert(variable);
    }
  }
  return out;
}

bool fits(const code& image, int gpu) {
  const auto is_tegra = [](int sm) {
    return sm == 53 || sm == 62 || sm == 72 || sm == 87 || sm == 101;
  };
  if (image.sm == gpu) return true;
  if (image.suffix == 'a' || image.sm > gpu) return false;
  if (image.is_ptx && image.suffix == 0) return true;
  return image.sm / 10 == gpu / 10 && !is_tegra(gpu) && !is_tegra(image.sm);
}

int judge(const code& image, int driver, int gpu) {
  if (image.is_ptx) {
    if (image.isa > newest_isa(driver)) return driver >= 11010 ? 222 : 218;
    return image.isa != 0 && image.needs_isa <= image.isa && fits(image, gpu) ? 0 : 218;
  }
  const int version = driver / 1000 * 10 + driver % 1000 / 10;
  if (version >= 110 ? image.toolkit / 10 > version / 10 : image.toolkit > version) return 200;
  return fits(image, gpu) ? 0 : 209;
}

/// Picks the one entry that the driver would, and tries no other.
int accept_fatbin(const char* fatbin, int driver, int gpu, code& loaded) {
  const auto rank = [](const code& image) {
    return (image.is_ptx ? 0 : 10000) + image.sm * 2 + (image.suffix == 'a' ? 1 : 0);
  };
  bool is_zstd = false;
  const char* end = fatbin + 16 + at<std::uint64_t>(fatbin, 8);
  for (const char* entry = fatbin + 16; entry < end;
       entry += at<std::uint32_t>(entry, 4) + at<std::uint64_t>(entry, 8)) {
    const auto flags = at<std::uint64_t>(entry, 40);
    code image;
    image.is_opaque = true;
    image.is_ptx = entry[0] == 1;
    image.sm = at<int>(entry, 28);
    image.suffix = (flags & 0x100000) != 0 ? 'a' : (flags & 0x200000) != 0 ? 'f' : '\0';
    image.isa = entry[26] * 10 + entry[24];
    if (fits(image, gpu) && (loaded.sm == 0 || rank(image) > rank(loaded))) {
      const bool is_plain_ptx = image.is_ptx && (flags & 0xA000) == 0;
      loaded = is_plain_ptx ? read_ptx(entry + at<std::uint32_t>(entry, 4)) : image;
      if (const auto extra = at<std::uint32_t>(entry, 20))
        loaded.ptxas_options.assign(entry + at<std::uint32_t>(entry, extra),
                                    at<std::uint32_t>(entry, extra + 4));
      is_zstd = (flags & 0x8000) != 0;
    }
  }
  if (loaded.sm == 0) return 209;
  return is_zstd && driver < 12040 ? 200 : judge(loaded, driver, gpu);
}

}  // namespace

std::string code::target() const {
  return (is_ptx ? "compute_" : "sm_") + std::to_string(sm) +
         std::string(suffix != 0 ? 1 : 0, suffix);
}

std::string code::complaint() const {
  if (needs_isa <= isa) return "ptxas error : simulated";
  return "ptxas application ptx input, line " + std::to_string(line_that_needs_it) +
         "; error   : Feature 'isspacep' requires PTX ISA .version 7.7 or later";
}

std::size_t size_of(const char* image) {
  if (at<std::uint32_t>(image, 0) == 0xBA55ED50) return 16 + at<std::uint64_t>(image, 8);
  if (image[0] != '\177') return std::strlen(image);
  return std::max(at<std::uint64_t>(image, 32) + at<std::uint16_t>(image, 56) * 56,
                  at<std::uint64_t>(image, 40) + at<std::uint16_t>(image, 60) * 64);
}

int accept(const void* image, int driver, int gpu, code& loaded) {
  const auto* bytes = static_cast<const char*>(image);
  if (at<std::uint32_t>(bytes, 0) == 0xBA55ED50) return accept_fatbin(bytes, driver, gpu, loaded);
  loaded = bytes[0] == '\177' ? read_cubin(bytes) : read_ptx(bytes);
  return judge(loaded, driver, gpu);
}

}  // namespace simulated
