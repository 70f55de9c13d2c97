#pragma once

#include <cudacompat/architecture.hpp>
#include <cudacompat/version.hpp>

namespace cudacompat {

/// One compute capability, and the toolkits and drivers that know it.
struct gpu_model {
  int sm;
  const char* generation;
  bool tegra;
  cuda_version first_toolkit;  ///< Also the first driver.
  cuda_version last_toolkit;   ///< Not known while the GPU is current; likewise `last_driver`.
  cuda_version last_driver;
  ptx_version first_ptx;
};

/// In the order of `sm`.
inline constexpr gpu_model gpu_table[] = {
    {20, "Fermi", false, {3, 0}, {8, 0}, {9, 1}, {2, 0}},
    {21, "Fermi", false, {3, 2}, {8, 0}, {9, 1}, {2, 0}},
    {30, "Kepler", false, {4, 2}, {10, 2}, {11, 4}, {3, 0}},
    {32, "Kepler", true, {6, 0}, {10, 2}, {6, 5}, {4, 0}},
    {35, "Kepler", false, {5, 0}, {11, 8}, {11, 4}, {3, 1}},
    {37, "Kepler", false, {6, 5}, {11, 8}, {11, 4}, {4, 1}},
    {50, "Maxwell", false, {6, 0}, {12, 9}, {13, 0}, {4, 0}},
    {52, "Maxwell", false, {6, 5}, {12, 9}, {13, 0}, {4, 1}},
    {53, "Maxwell", true, {7, 0}, {12, 9}, {10, 2}, {4, 2}},
    {60, "Pascal", false, {8, 0}, {12, 9}, {13, 0}, {5, 0}},
    {61, "Pascal", false, {8, 0}, {12, 9}, {13, 0}, {5, 0}},
    {62, "Pascal", true, {8, 0}, {12, 9}, {10, 2}, {5, 0}},
    {70, "Volta", false, {9, 0}, {12, 9}, {13, 0}, {6, 0}},
    {72, "Volta", true, {9, 2}, {12, 9}, {11, 4}, {6, 1}},
    {75, "Turing", false, {10, 0}, {}, {}, {6, 3}},
    {80, "Ampere", false, {11, 0}, {}, {}, {7, 0}},
    {86, "Ampere", false, {11, 1}, {}, {}, {7, 1}},
    {87, "Ampere", true, {11, 4}, {}, {}, {7, 4}},
    {88, "Ampere", true, {13, 0}, {}, {}, {9, 0}},
    {89, "Ada", false, {11, 8}, {}, {}, {7, 8}},
    {90, "Hopper", false, {11, 8}, {}, {}, {7, 8}},
    {100, "Blackwell", false, {12, 8}, {}, {}, {8, 6}},
    {101, "Blackwell", true, {12, 8}, {12, 9}, {12, 9}, {8, 6}},
    {103, "Blackwell", false, {12, 9}, {}, {}, {8, 8}},
    {107, "Rubin", false, {13, 4}, {}, {}, {9, 4}},
    {110, "Blackwell", true, {13, 0}, {}, {}, {9, 0}},
    {120, "Blackwell", false, {12, 8}, {}, {}, {8, 7}},
    {121, "Blackwell", false, {12, 9}, {}, {}, {8, 8}},
};

/// Null for a GPU that the table does not know.
constexpr const gpu_model* model_of(int sm) {
  for (const gpu_model& model : gpu_table) {
    if (model.sm == sm) return &model;
  }
  return nullptr;
}

/// False for a GPU that is not in the table.
constexpr bool is_tegra(int sm) {
  const gpu_model* model = model_of(sm);
  return model != nullptr && model->tegra;
}

/// Whether NVIDIA made a driver of this version for this GPU. True for a GPU not in the table.
constexpr bool driver_supports(cuda_version driver, int sm) {
  const gpu_model* model = model_of(sm);
  return model == nullptr || (driver >= model->first_toolkit &&
                              (!model->last_driver.known() || driver <= model->last_driver));
}

/// Whether nvcc and NVRTC of this version take `target`. False for a GPU not in the table.
constexpr bool toolkit_builds(cuda_version toolkit, architecture target) {
  const gpu_model* model = model_of(target.sm);
  if (model == nullptr || toolkit < model->first_toolkit) return false;
  if (model->last_toolkit.known() && toolkit > model->last_toolkit) return false;
  switch (target.features) {
    case feature_set::family: return target.sm >= 100 && toolkit >= cuda_version{12, 9};
    case feature_set::exact: return target.sm >= 90 && toolkit >= cuda_version{12, 0};
    default: return true;
  }
}

/// The oldest ISA that can name `target`. Not known for a GPU that is not in the table.
constexpr ptx_version first_ptx(architecture target) {
  const gpu_model* model = model_of(target.sm);
  if (model == nullptr) return {};
  ptx_version for_features;
  if (target.features == feature_set::family) for_features = {8, 8};
  if (target.features == feature_set::exact) for_features = {8, 0};
  return model->first_ptx < for_features ? for_features : model->first_ptx;
}

}  // namespace cudacompat
