#include "cli/audit/judgement.hpp"

#include <cudacompat/gpu_table.hpp>

#include <algorithm>

#include "common/text.hpp"
#include "system/driver.hpp"

namespace cudacompat::cli {

std::set<std::string> problem::kernels() const {
  std::set<std::string> all;
  for (const std::set<std::string>* list : kernel_lists) all.insert(list->begin(), list->end());
  return all;
}

const char* judgement::summary() const {
  return runs == answer::no          ? "fails"
         : runs == answer::uncertain ? "uncertain"
         : needs_jit                 ? "JIT"
                                     : "native";
}

void judgement::add(problem added) {
  runs = std::max(runs, added.runs);
  for (problem& known : problems) {
    if (known.why != added.why || known.file != added.file) continue;
    known.kernel_lists.insert(known.kernel_lists.end(), added.kernel_lists.begin(),
                              added.kernel_lists.end());
    return;
  }
  problems.push_back(std::move(added));
}

int first_of_generation(int sm) {
  return model_of(sm / 10 * 10) != nullptr && sm != 75 ? sm / 10 * 10 : sm;
}

std::string toolkit_note(int sm) {
  const gpu_model* model = model_of(sm);
  return model != nullptr && model->last_toolkit.known()
             ? cat(", with CUDA ", model->last_toolkit, " or older")
             : "";
}

problem nothing_fits(const std::vector<image>& images, int sm) {
  int lowest = images.front().target.sm;
  for (const image& code : images) lowest = std::min(lowest, code.target.sm);
  const int target = lowest <= sm ? lowest : first_of_generation(sm);

  return {answer::no,
          lowest <= sm ? "no cubin is for this GPU, and no PTX fits it"
                       : "all its code is for newer GPUs",
          cat("nvcc -gencode arch=compute_", target, ",code=compute_", target,
              " (CMake: CUDA_ARCHITECTURES ", target, "-virtual)", toolkit_note(target)),
          {},
          {},
          system::status::no_binary_for_gpu};
}

}  // namespace cudacompat::cli
