// Every device-wide algorithm of CUB, for the old JITs to compile. Nothing here is run.
#include <cub/cub.cuh>
#include <cuda/std/functional>

namespace {

struct is_odd {
  __device__ bool operator()(int value) const { return value % 2 != 0; }
};
struct ignore {
  __device__ void operator()(int /*index*/, int /*other*/ = 0) const {}
};
using less = cuda::std::less<>;
using plus = cuda::std::plus<>;

}  // namespace

#define RUN(algorithm, ...) cub::algorithm(scratch, bytes, __VA_ARGS__)

void run_all(void* scratch, size_t bytes, int* p, float* f, long long* wide, int** lists, int n) {
  RUN(DeviceAdjacentDifference::SubtractLeft, p, n);
  RUN(DeviceAdjacentDifference::SubtractLeftCopy, p, p, n);
  RUN(DeviceAdjacentDifference::SubtractRight, p, n);
  RUN(DeviceAdjacentDifference::SubtractRightCopy, p, p, n);
  RUN(DeviceCopy::Batched, lists, lists, p, n);
  RUN(DeviceMemcpy::Batched, lists, lists, p, n);

  RUN(DeviceFor::Bulk, n, ignore{});
  RUN(DeviceFor::ForEach, p, p + n, ignore{});
  RUN(DeviceFor::ForEachN, p, n, ignore{});
  RUN(DeviceFor::ForEachCopy, p, p + n, ignore{});
  RUN(DeviceFor::ForEachCopyN, p, n, ignore{});
  RUN(DeviceFor::ForEachInExtents, cuda::std::dextents<int, 1>(n), ignore{});
  cub::DeviceTransform::Transform(cuda::std::make_tuple(f, f), f, n, plus{});
  cub::DeviceTransform::TransformStableArgumentAddresses(cuda::std::make_tuple(f, f), f, n, plus{});

  int* histograms[] = {p, p};
  float* levels[] = {f, f};
  RUN(DeviceHistogram::HistogramEven, f, p, n, 0.0F, 1.0F, n);
  RUN(DeviceHistogram::HistogramRange, f, p, n, f, n);
  cub::DeviceHistogram::MultiHistogramEven<3, 2>(scratch, bytes, f, histograms, p, f, f, n);
  cub::DeviceHistogram::MultiHistogramRange<3, 2>(scratch, bytes, f, histograms, p, levels, n);

  RUN(DeviceMerge::MergeKeys, p, n, p, n, p);
  RUN(DeviceMerge::MergePairs, p, f, n, p, f, n, p, f);
  RUN(DeviceMergeSort::SortKeys, p, n, less{});
  RUN(DeviceMergeSort::SortKeysCopy, p, p, n, less{});
  RUN(DeviceMergeSort::SortPairs, p, f, n, less{});
  RUN(DeviceMergeSort::SortPairsCopy, p, f, p, f, n, less{});
  RUN(DeviceMergeSort::StableSortKeys, p, n, less{});
  RUN(DeviceMergeSort::StableSortKeysCopy, p, p, n, less{});
  RUN(DeviceMergeSort::StableSortPairs, p, f, n, less{});
  RUN(DeviceRadixSort::SortKeys, p, p, n);
  RUN(DeviceRadixSort::SortKeysDescending, wide, wide, n);
  RUN(DeviceRadixSort::SortPairs, f, f, p, p, n);
  RUN(DeviceRadixSort::SortPairsDescending, p, p, f, f, n);
  RUN(DeviceSegmentedRadixSort::SortKeys, p, p, n, n, p, p);
  RUN(DeviceSegmentedRadixSort::SortKeysDescending, p, p, n, n, p, p);
  RUN(DeviceSegmentedRadixSort::SortPairs, p, p, f, f, n, n, p, p);
  RUN(DeviceSegmentedRadixSort::SortPairsDescending, p, p, f, f, n, n, p, p);
  RUN(DeviceSegmentedSort::SortKeys, p, p, n, n, p, p);
  RUN(DeviceSegmentedSort::SortKeysDescending, p, p, n, n, p, p);
  RUN(DeviceSegmentedSort::SortPairs, p, p, f, f, n, n, p, p);
  RUN(DeviceSegmentedSort::SortPairsDescending, p, p, f, f, n, n, p, p);
  RUN(DeviceSegmentedSort::StableSortKeys, p, p, n, n, p, p);
  RUN(DeviceSegmentedSort::StableSortKeysDescending, p, p, n, n, p, p);
  RUN(DeviceSegmentedSort::StableSortPairs, p, p, f, f, n, n, p, p);
  RUN(DeviceSegmentedSort::StableSortPairsDescending, p, p, f, f, n, n, p, p);

  RUN(DevicePartition::Flagged, f, p, f, p, n);
  RUN(DevicePartition::If, p, p, p, n, is_odd{});
  RUN(DevicePartition::If, p, p, p, p, p, n, is_odd{}, is_odd{});
  RUN(DeviceSelect::Flagged, f, p, f, p, n);
  RUN(DeviceSelect::FlaggedIf, f, p, f, p, n, is_odd{});
  RUN(DeviceSelect::If, p, p, p, n, is_odd{});
  RUN(DeviceSelect::Unique, p, p, p, n);
  RUN(DeviceSelect::UniqueByKey, p, f, p, f, p, n);
  RUN(DeviceRunLengthEncode::Encode, p, p, p, p, n);
  RUN(DeviceRunLengthEncode::NonTrivialRuns, p, p, p, p, n);

  auto* found = static_cast<cub::KeyValuePair<int, float>*>(scratch);
  RUN(DeviceReduce::ArgMax, f, f, wide, n);
  RUN(DeviceReduce::ArgMin, f, f, wide, n);
  RUN(DeviceReduce::Max, p, p, n);
  RUN(DeviceReduce::Min, f, f, n);
  RUN(DeviceReduce::Reduce, wide, wide, n, plus{}, 0LL);
  RUN(DeviceReduce::ReduceByKey, p, p, f, f, p, plus{}, n);
  RUN(DeviceReduce::Sum, f, f, n);
  RUN(DeviceReduce::TransformReduce, p, p, n, plus{}, is_odd{}, 0);
  RUN(DeviceSegmentedReduce::ArgMax, f, found, n, p, p);
  RUN(DeviceSegmentedReduce::ArgMin, f, found, n, p, p);
  RUN(DeviceSegmentedReduce::Max, p, p, n, p, p);
  RUN(DeviceSegmentedReduce::Min, f, f, n, p, p);
  RUN(DeviceSegmentedReduce::Reduce, wide, wide, n, p, p, plus{}, 0LL);
  RUN(DeviceSegmentedReduce::Sum, f, f, n, p, p);

  RUN(DeviceScan::ExclusiveScan, wide, wide, plus{}, 0LL, n);
  RUN(DeviceScan::ExclusiveScanByKey, p, f, f, plus{}, 0.0F, n);
  RUN(DeviceScan::ExclusiveSum, p, p, n);
  RUN(DeviceScan::ExclusiveSumByKey, p, p, p, n);
  RUN(DeviceScan::InclusiveScan, wide, wide, plus{}, n);
  RUN(DeviceScan::InclusiveScanByKey, p, f, f, plus{}, n);
  RUN(DeviceScan::InclusiveScanInit, p, p, plus{}, 1, n);
  RUN(DeviceScan::InclusiveSum, f, f, n);
  RUN(DeviceScan::InclusiveSumByKey, p, p, p, n);
}
