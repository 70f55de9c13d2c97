#pragma once

#include <cudacompat/version.hpp>

#include <string_view>

namespace cudacompat::load {

/// What an option of nvcc means for a bundle.
enum class option_role : unsigned char {
  define,
  undefine,
  include_directory,
  system_include_directory,
  pre_include,
  options_file,
  host_options,
  ptxas_options,
  for_nvrtc,    ///< NVRTC has it under the same name.
  same_code,    ///< It leaves the device code alone, or does what NVRTC does anyway.
  nvcc_only,    ///< It may change the device code, and NVRTC does not have it.
  needless,     ///< It is about the files of a user's own rule, which `pack` does not make.
  target,       ///< `pack` chooses it.
  relocatable,  ///< It asks for code that must still be linked.
  link_time,    ///< And for optimising it then.
  other_output,
};

struct nvcc_option {
  /// Without dashes. A last "=" means that it takes a value, and a last "," a list of them.
  std::string_view long_name;
  std::string_view short_name;
  option_role role;
  /// For one that only tunes the code, the first NVRTC that has it; older ones do without.
  cuda_version since = {};
};

inline constexpr nvcc_option nvcc_option_table[] = {
    {"define-macro,", "D", option_role::define},
    {"undefine-macro,", "U", option_role::undefine},
    {"include-path,", "I", option_role::include_directory},
    {"system-include,", "isystem", option_role::system_include_directory},
    {"pre-include,", "include", option_role::pre_include},
    {"options-file,", "optf", option_role::options_file},
    {"compiler-options,", "Xcompiler", option_role::host_options},
    {"ptxas-options,", "Xptxas", option_role::ptxas_options},
    {"std=", "std", option_role::for_nvrtc},
    {"use_fast_math", "use_fast_math", option_role::for_nvrtc},
    {"ftz=", "ftz", option_role::for_nvrtc},
    {"prec-div=", "prec-div", option_role::for_nvrtc},
    {"prec-sqrt=", "prec-sqrt", option_role::for_nvrtc},
    {"fmad=", "fmad", option_role::for_nvrtc},
    {"maxrregcount=", "maxrregcount", option_role::for_nvrtc},
    {"restrict", "restrict", option_role::for_nvrtc},
    {"generate-line-info", "lineinfo", option_role::for_nvrtc},
    {"device-debug", "G", option_role::for_nvrtc},
    {"dopt=", "dopt", option_role::for_nvrtc},
    {"Ofast-compile=", "Ofc", option_role::for_nvrtc},
    {"device-stack-protector=", "device-stack-protector", option_role::for_nvrtc},
    {"extra-device-vectorization", "extra-device-vectorization", option_role::for_nvrtc, {11, 2}},
    {"jump-table-density=", "jtd", option_role::for_nvrtc, {12, 4}},
    {"compiler-bindir=", "ccbin", option_role::same_code},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", option_role::same_code},
    {"use-local-env", "use-local-env", option_role::same_code},
    {"optimize=", "O", option_role::same_code},
    {"debug", "g", option_role::same_code},
    {"profile", "pg", option_role::same_code},
    {"machine=", "m", option_role::same_code},
    {"m64", "m64", option_role::same_code},
    {"default-stream=", "default-stream", option_role::same_code},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", option_role::same_code},
    {"extended-lambda", "extended-lambda", option_role::same_code},
    {"expt-extended-lambda", "expt-extended-lambda", option_role::same_code},
    {"no-exceptions", "noeh", option_role::same_code},
    {"ftemplate-depth=", "ftemplate-depth", option_role::same_code},
    {"ftemplate-backtrace-limit=", "ftemplate-backtrace-limit", option_role::same_code},
    {"no-host-device-initializer-list", "nohdinitlist", option_role::same_code},
    {"no-host-device-move-forward", "nohdmoveforward", option_role::same_code},
    {"static-global-template-stub=", "static-global-template-stub", option_role::same_code},
    {"device-entity-has-hidden-visibility=", "device-entity-has-hidden-visibility",
     option_role::same_code},
    {"frandom-seed=", "frandom-seed", option_role::same_code},
    {"keep-device-functions", "keep-device-functions", option_role::same_code},
    {"threads=", "t", option_role::same_code},
    {"split-compile=", "split-compile", option_role::same_code},
    {"disable-warnings", "w", option_role::same_code},
    {"Werror=", "Werror", option_role::same_code},
    {"diag-suppress=", "diag-suppress", option_role::same_code},
    {"diag-warn=", "diag-warn", option_role::same_code},
    {"diag-error=", "diag-error", option_role::same_code},
    {"brief-diagnostics=", "brief-diag", option_role::same_code},
    {"display-error-number", "err-no", option_role::same_code},
    {"no-display-error-number", "no-err-no", option_role::same_code},
    {"optimization-info=", "opt-info", option_role::same_code},
    {"resource-usage", "res-usage", option_role::same_code},
    {"source-in-ptx", "src-in-ptx", option_role::same_code},
    {"verbose", "v", option_role::same_code},
    {"time=", "time", option_role::same_code},
    {"split-compile-extended=", "split-compile-extended", option_role::same_code},
    {"target-directory=", "target-dir", option_role::same_code},

    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler",
     option_role::same_code},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", option_role::same_code},
    {"forward-unknown-opts", "forward-unknown-opts", option_role::same_code},
    {"library=", "l", option_role::same_code},
    {"library-path=", "L", option_role::same_code},
    {"cudart=", "cudart", option_role::same_code},
    {"cudadevrt=", "cudadevrt", option_role::same_code},
    {"linker-options=", "Xlinker", option_role::same_code},
    {"nvlink-options=", "Xnvlink", option_role::same_code},
    {"archive-options=", "Xarchive", option_role::same_code},
    {"fatbin-options=", "Xfatbin", option_role::same_code},
    {"compress-mode=", "compress-mode", option_role::same_code},
    {"no-compress", "no-compress", option_role::same_code},
    {"cicc-options=", "Xcicc", option_role::nvcc_only},
    {"cudafe-options=", "Xcudafe", option_role::nvcc_only},
    {"libdevice-directory=", "ldir", option_role::nvcc_only},
    {"sanitize=", "sanitize", option_role::nvcc_only},
    {"x=", "x", option_role::needless},
    {"keep", "keep", option_role::needless},
    {"keep-dir=", "keep-dir", option_role::needless},
    {"save-temps", "save-temps", option_role::needless},
    {"objdir-as-tempdir", "objtemp", option_role::needless},

    {"generate-dependencies-with-compile", "MD", option_role::needless},
    {"generate-nonsystem-dependencies-with-compile", "MMD", option_role::needless},
    {"generate-dependency-targets", "MP", option_role::needless},
    {"dependency-output=", "MF", option_role::needless},
    {"dependency-target-name=", "MT", option_role::needless},
    {"gpu-architecture=", "arch", option_role::target},
    {"gpu-code=", "code", option_role::target},
    {"generate-code=", "gencode", option_role::target},
    {"relocatable-device-code=", "rdc", option_role::relocatable},
    {"device-c", "dc", option_role::relocatable},
    {"dlink-time-opt", "dlto", option_role::link_time},
    {"lto", "lto", option_role::link_time},
    {"relocatable-ptx", "reloc-ptx", option_role::other_output},
    {"extensible-whole-program", "ewp", option_role::other_output},
    {"output-file=", "o", option_role::other_output},
    {"entries=", "e", option_role::other_output},
};

}  // namespace cudacompat::load
