#pragma once

#include "cli/console.hpp"
#include "system/workers.hpp"

namespace cudacompat::cli {

/// `load::parallel_for`, with a progress line.
template <class Step>
void in_parallel(std::string label, std::size_t count, unsigned most_threads, const Step& step) {
  progress_line progress(std::move(label), count);
  const auto counted = [&](std::size_t i) {
    step(i);
    progress.step();
  };
  load::parallel_for(count, counted, most_threads);
}

}  // namespace cudacompat::cli
