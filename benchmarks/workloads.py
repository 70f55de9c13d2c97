"""Writes a benchmark workload: NAME.cu with its kernels, and NAME.inc, which lists them.

Every kernel is void(int n, float a, const float* x, float* y), in blocks of 128 threads.
"""

import sys
from pathlib import Path

PARAMETERS = "(int n, float a, const float* x, float* y)"

SAXPY = f"""
extern "C" __global__ void k0{PARAMETERS} {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}}
"""

# About 15 KB of machine code for each seed, most of it the slow path of sinf.
WAVES = f"""
template <int Seed>
__device__ void waves{PARAMETERS} {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float phase = x[i];
  float sum = y[i];
#pragma unroll
  for (int step = 0; step < 6; ++step) {{
    phase = sinf(phase * a + (Seed * 7 + step)) + sum;
    sum = sum * phase + expf(-phase * phase / (Seed + step + 1));
  }}
  y[i] = phase + sum;
}}
"""

CONSTANT = f"""
__constant__ float gain[2] = {{0.5F, 0.25F}};
template <int Seed>
__global__ void k{PARAMETERS} {{ waves<Seed>(n, a * gain[Seed % 2], x, y); }}
"""

REALISTIC = f"""
#include <cuda_fp16.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

template <class T, int Degree>
__global__ void polynomial{PARAMETERS} {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  T sum = 0.0F;
#pragma unroll
  for (int k = 1; k <= Degree; ++k) sum = sum * T(x[i % n]) + T(a / k);
  if (i < n) y[i] = sum;
}}

template <class T, int Items, class Step>
__device__ void on_tile(int n, const float* x, float* y, Step step) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  T items[Items];
  for (int k = 0; k < Items; ++k) items[k] = T(100 * x[(i + k * 37) % n]);
  step(items);
  if (i < n) y[i] = items[0] + items[Items - 1];
}}

template <class T, int Items>
__global__ void reduce{PARAMETERS} {{
  on_tile<T, Items>(n, x, y, [](T(&items)[Items]) {{
    const T sum = cub::BlockReduce<T, 128>().Sum(items);
    if (threadIdx.x == 0) items[0] = sum;
  }});
}}

template <class T, int Items>
__global__ void scan{PARAMETERS} {{
  on_tile<T, Items>(n, x, y, [](T(&items)[Items]) {{
    cub::BlockScan<T, 128>().InclusiveSum(items, items);
  }});
}}

template <class T, int Items>
__global__ void sort{PARAMETERS} {{
  on_tile<T, Items>(n, x, y, [](T(&items)[Items]) {{
    cub::BlockRadixSort<T, 128, Items>().Sort(items);
  }});
}}
"""


def independent(count: int) -> tuple[str, list[str]]:
    kernels = "".join(
        f'extern "C" __global__ void k{i}{PARAMETERS} {{ waves<{i}>(n, a, x, y); }}\n'
        for i in range(count)
    )
    return WAVES + kernels, [f"k{i}" for i in range(count)]


def instantiated(source: str, names: list[str]) -> tuple[str, list[str]]:
    lines = "".join(f"template __global__ void {name}{PARAMETERS};\n" for name in names)
    return source + lines, names


def realistic_names() -> list[str]:
    names = [f"polynomial<{t}, {d}>" for t in ("float", "double", "__half") for d in (4, 16, 256)]
    return names + [
        f"{algorithm}<{t}, {items}>"
        for algorithm in ("reduce", "scan", "sort")
        for t in ("int", "float", "double")
        for items in (2, 8, 16, 32)
    ]


WORKLOADS = {
    "small": (SAXPY, ["k0"]),
    "large": independent(200),
    "huge": independent(2000),
    "constant": instantiated(WAVES + CONSTANT, [f"k<{i}>" for i in range(200)]),
    "realistic": instantiated(REALISTIC, realistic_names()),
}


def write(name: str, folder: Path) -> Path:
    source, kernels = WORKLOADS[name]
    (folder / f"{name}.inc").write_text("".join(f"KERNEL({kernel})\n" for kernel in kernels))
    (folder / f"{name}.cu").write_text(source)
    return folder / f"{name}.cu"


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
