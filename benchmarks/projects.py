"""Writes a project for timing the features: sources in several files, which no tuning has used.

Each `stageN.cu` has a `__constant__` table `tapsN`, and kernels `stageN::filterM` that read it.
"""

import sys
from pathlib import Path

FILES_AND_KERNELS = {"filter": (1, 3), "suite": (16, 40)}

HEADER = """#pragma once
template <int Radius, int Power>
__device__ void apply(const float* taps, int n, const float* x, float* y) {
  __shared__ float tile[128 + 2 * Radius];
  const int first = blockIdx.x * 128 - Radius;
  for (int k = threadIdx.x; k < 128 + 2 * Radius; k += 128) tile[k] = x[(first + k + n) % n];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int k = 0; k <= 2 * Radius; ++k) sum += taps[k] * tile[threadIdx.x + k];
  y[blockIdx.x * 128 + threadIdx.x] = powf(sum, Power + 0.5F);
}
"""


def write(name: str, folder: Path) -> list[Path]:
    files, kernels = FILES_AND_KERNELS[name]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "apply.cuh").write_text(HEADER)
    sources = [folder / f"stage{n}.cu" for n in range(files)]
    for n, source in enumerate(sources):
        bodies = "".join(
            f"__global__ void filter{m}(int n, const float* x, float* y) "
            f"{{ apply<{m + 1}, {n}>(taps{n}, n, x, y); }}\n"
            for m in range(kernels)
        )
        table = f"__constant__ float taps{n}[128];"
        source.write_text(f'#include "apply.cuh"\n{table}\nnamespace stage{n} {{\n{bodies}}}\n')
    return sources


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
