#pragma once

#include <cudacompat/version.hpp>

namespace cudacompat {

/// One CUDA release, and the first driver that implements it.
struct driver_release {
  cuda_version cuda;
  int branch;
  ptx_version ptx;  ///< The newest ISA that its JIT reads, and the one that its toolkit stamps.
  const char* first_on_linux;
  const char* first_on_windows;
};

/// The oldest first. From NVIDIA's toolkit release notes and the PTX ISA's release history. Where
/// those give no exact release, the branch stands in for it.
inline constexpr driver_release driver_table[] = {
    {{7, 0}, 346, {4, 2}, "346.46", "347.62"},     {{7, 5}, 352, {4, 3}, "352.31", "353.66"},
    {{8, 0}, 367, {5, 0}, "367.48", "369.30"},     {{9, 0}, 384, {6, 0}, "384.81", "385.54"},
    {{9, 1}, 387, {6, 1}, "390.46", "391.29"},     {{9, 2}, 396, {6, 2}, "396.26", "397.44"},
    {{10, 0}, 410, {6, 3}, "410.48", "411.31"},    {{10, 1}, 418, {6, 4}, "418.39", "418.96"},
    {{10, 2}, 440, {6, 5}, "440.33", "441.22"},    {{11, 0}, 450, {7, 0}, "450.80.02", "452.39"},
    {{11, 1}, 455, {7, 1}, "455.23", "456.38"},    {{11, 2}, 460, {7, 2}, "460.27.03", "460.82"},
    {{11, 3}, 465, {7, 3}, "465.19.01", "465.89"}, {{11, 4}, 470, {7, 4}, "470.42.01", "471.11"},
    {{11, 5}, 495, {7, 5}, "495.29.05", "496.04"}, {{11, 6}, 510, {7, 6}, "510.39.01", "511.23"},
    {{11, 7}, 515, {7, 7}, "515.43.04", "516.01"}, {{11, 8}, 520, {7, 8}, "520.61.05", "520.06"},
    {{12, 0}, 525, {8, 0}, "525.60.13", "527.41"}, {{12, 1}, 530, {8, 1}, "530.30.02", "531.14"},
    {{12, 2}, 535, {8, 2}, "535.54.03", "536.25"}, {{12, 3}, 545, {8, 3}, "545.23.06", "545.84"},
    {{12, 4}, 550, {8, 4}, "550.54.14", "551.61"}, {{12, 5}, 555, {8, 5}, "555.42.02", "555.85"},
    {{12, 6}, 560, {8, 5}, "560.28.03", "560.76"}, {{12, 7}, 565, {8, 6}, "565", "565"},
    {{12, 8}, 570, {8, 7}, "570.26", "570.65"},    {{12, 9}, 575, {8, 8}, "575.51.03", "576.02"},
    {{13, 0}, 580, {9, 0}, "580.65.06", "580"},    {{13, 1}, 590, {9, 1}, "590.44.01", "590"},
    {{13, 2}, 595, {9, 2}, "595.45.04", "595"},    {{13, 3}, 610, {9, 3}, "610", "610"},
    {{13, 4}, 615, {9, 4}, "615", "615"},          {{13, 5}, 620, {9, 5}, "620", "620"},
};

/// The ends of the table.
inline constexpr driver_release oldest_release = driver_table[0];
inline constexpr driver_release newest_release =
    driver_table[sizeof driver_table / sizeof driver_table[0] - 1];

/// The newest release that is not newer than `cuda`; the oldest one if all are.
constexpr driver_release release_of(cuda_version cuda) {
  driver_release found = oldest_release;
  for (const driver_release& release : driver_table) {
    if (release.cuda <= cuda) found = release;
  }
  return found;
}

/// The oldest release whose JIT reads `isa`; the newest one if none does.
constexpr driver_release first_release_with(ptx_version isa) {
  for (const driver_release& release : driver_table) {
    if (release.ptx >= isa) return release;
  }
  return newest_release;
}

}  // namespace cudacompat
