#pragma once

#include "format/bundle/writer.hpp"
#include "generated/generator.hpp"
#include "support/packing.hpp"
#include "system/workers.hpp"

namespace test {

/// A generated module, built by plain nvcc and by `pack`.
struct built_module : generated_module {
  built_module(unsigned seed, int sm) : generated_module(seed) {
    const std::string file = files.write("m.cu", source);
    const auto nvcc = [&](const char* kind, const char* output) {
      succeed(toolkit_program("nvcc"),
              {file, "-w", "-DINSTANTIATE", cat("-arch=sm_", sm), kind, "-o", files / output});
      return files.read(output);
    };
    nvccs_ptx = nvcc("--ptx", "m.ptx");
    nvccs_cubin = nvcc("--cubin", "m.cubin");
    succeed(TEST_PROGRAM, {"pack", file, "--name=m", "-o", files.bundle, "--embed-source",
                           cat("--architectures=", sm), "-j1", "--", "-w"});
    whole_ptx = cc::format::write_bundle(
        {cc::format::build_from_ptx(nvccs_ptx, {{}, cc::format::grain::whole})}, "whole");
  }

  /// A new module each time.
  cc::bundle packed() const { return must(cc::bundle::open(files.bundle)); }

  /// It throws, since modules are built on several threads.
  static void succeed(const std::string& program, const std::vector<std::string>& arguments) {
    const program_run done = run(program, arguments);
    if (done.status != 0) throw std::runtime_error(done.output);
  }

  packing files;
  std::string nvccs_ptx;
  std::string nvccs_cubin;
  std::string whole_ptx;  ///< A bundle.
};

/// Those of the seeds from 0 on; GENERATED_MODULES says how many.
inline std::vector<std::unique_ptr<built_module>> build_modules(std::size_t usual_count, int sm) {
  const std::string asked = cc::system::environment("GENERATED_MODULES");
  std::vector<std::unique_ptr<built_module>> modules(asked.empty() ? usual_count
                                                                   : std::stoul(asked));
  cc::load::parallel_for(modules.size(), [&](std::size_t seed) {
    modules[seed] = std::make_unique<built_module>(static_cast<unsigned>(seed), sm);
  });
  return modules;
}

}  // namespace test
