#pragma once

#include <benchmark/benchmark.h>

#include "harness.hpp"

/// Repeats a call that queues work, in batches that fit the queue, so that the call is timed and
/// not the GPU.
template <class Call>
void in_batches(benchmark::State& state, const Call& call) {
  constexpr int batch = 100;
  while (state.KeepRunningBatch(batch)) {
    for (int i = 0; i < batch; ++i) call();
    state.PauseTiming();
    harness::require(cuCtxSynchronize());
    state.ResumeTiming();
  }
}
