// Generated modules give on every route what they give under plain nvcc and the CUDA runtime.
#include "generated/built_module.hpp"
#include "gpu/runtime.cuh"

namespace test {
namespace {

using step = generated_module::step;
using results = std::vector<unsigned>;
using generated_kernel = void(unsigned*, unsigned long long*, unsigned);

/// Carries out the steps through `api`, and then the late kernels, as far as it has those.
template <class Api>
results run_steps(const generated_module& module, const Api& api) {
  const auto out = on_device<unsigned>({0});
  const auto mail = on_device(std::vector<unsigned long long>(module.mail_slots));
  results seen;
  for (const step& each : module.steps) {
    unsigned values[4] = {each.argument, 1, each.argument / 2, 3};
    if (each.action == step::launch) {
      REQUIRE(api.launch(each.name, out.data(), mail.data(), each.argument));
      seen.push_back(first_of(out));
    } else {
      api.copy(each.name, values, each.action);
      seen.insert(seen.end(), values, values + 4);
    }
  }
  for (const char* name : {"late<3>", "k0", "late<4>", "k1", "late<3>"}) {
    if (!api.launch(name, out.data(), mail.data(), 9)) break;
    seen.push_back(first_of(out));
  }
  return seen;
}

struct through_runtime {
  explicit through_runtime(const std::string& cubin) {
    ok(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  }
  through_runtime(const through_runtime&) = delete;
  ~through_runtime() { cudaLibraryUnload(library); }

  bool launch(const std::string& name, unsigned* out, unsigned long long* mail, unsigned x) const {
    const std::string symbol = name[0] == 'k' ? name : cat("_Z4lateILi", name[5], "EEvPjPyj");
    cudaKernel_t kernel = nullptr;
    void* arguments[] = {&out, &mail, &x};
    ok(cudaLibraryGetKernel(&kernel, library, symbol.c_str()));
    ok(cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr));
    return true;
  }

  void copy(const std::string& name, unsigned* values, int action) const {
    void* address = nullptr;
    std::size_t bytes = 0;
    ok(name[0] == 'm' ? cudaLibraryGetManaged(&address, &bytes, library, name.c_str())
                      : cudaLibraryGetGlobal(&address, &bytes, library, name.c_str()));
    ok(action == step::write ? cudaMemcpy(address, values, bytes, cudaMemcpyDefault)
                             : cudaMemcpy(values, address, bytes, cudaMemcpyDefault));
    ok(cudaDeviceSynchronize());
  }

  cudaLibrary_t library = nullptr;
};

struct through_bundle {
  /// False for a late kernel that is refused, which is the only other answer allowed.
  bool launch(const std::string& name, unsigned* out, unsigned long long* mail, unsigned x) const {
    const auto kernel = cc::select<generated_kernel>(code, name, options);
    if (!kernel && kernel.error().code() == errc::duplicate_variable) return false;
    must(must(kernel).launch({1, 1}, out, mail, x));
    return true;
  }

  void copy(const std::string& name, unsigned* values, int action) const {
    const auto variable = must(must(cc::select(code, "k0", options)).global<unsigned>(name));
    must(action == step::write ? variable.write(values, 4) : variable.read(values, 4));
  }

  cc::bundle code;
  cc::options options = {};
};

/// Late kernels come from source whatever the rest comes from.
cc::options without(cc::route route, cc::code_kind kind, const cc::options& base = {}) {
  return base.veto(
      [=](const cc::candidate& each) { return each.route == route && each.code.kind == kind; });
}

}  // namespace

TEST_CASE("generated modules give nvcc's results on every route, split and whole") {
  const cc::machine host = must(cc::probe());
  const cc::options source_first = cc::options().prefer_source();
  std::size_t runs = 0;
  std::size_t refused = 0;
  const auto modules = build_modules(8, host.gpu.sm);
  for (const auto& module : modules) {
    INFO(module->source.substr(module->source.rfind("tickets2")));
    const results expected = run_steps(*module, through_runtime(module->nvccs_cubin));
    const std::pair<const char*, through_bundle> routes[] = {
        {"cubin", {module->packed()}},
        {"cubin", {must(cc::bundle::from_images({module->nvccs_cubin}))}},
        {"ptx", {module->packed(), without(cc::route::cubin, cc::code_kind::cubin)}},
        {"ptx", {must(cc::bundle::from_images({module->whole_ptx}))}},
        {"source compute",
         {module->packed(), without(cc::route::source, cc::code_kind::cubin, source_first)}},
        {"source sm",
         {module->packed(), without(cc::route::source, cc::code_kind::ptx, source_first)}}};
    for (const auto& [route, api] : routes) {
      const cc::report log = must(cc::select(api.code, "k0", api.options)).report();
      INFO(log.text());
      CHECK(route_of(log).starts_with(route));
      const results seen = run_steps(*module, api);
      REQUIRE(seen.size() + 5 >= expected.size());
      CHECK(cc::join(seen, " ") ==
            cc::join(results(expected.begin(), expected.begin() + seen.size()), " "));
      ++runs;
      refused += seen.size() < expected.size() ? 1 : 0;
    }
  }
  MESSAGE(cat(modules.size(), " modules in ", runs, " runs; ", refused,
              " ended at a late kernel that was refused"));
  CHECK(refused < runs / 2);
}

}  // namespace test
