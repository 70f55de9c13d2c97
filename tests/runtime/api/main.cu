// With a chapter's name, prints its answers; without, lists the chapters.
#include "say.cuh"

__global__ void add(int* total, int amount) { atomicAdd(total, amount); }

int main(int count, char** words) {
  if (count > 1) {
    chapters().at(words[1])();
  } else {
    for (const auto& each : chapters()) std::cout << each.first << '\n';
  }
}
