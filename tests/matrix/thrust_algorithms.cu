// Every algorithm of Thrust, for the old JITs to compile. Nothing here is run.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_ptr.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/generate.h>
#include <thrust/inner_product.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>
#include <thrust/swap.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/uninitialized_fill.h>
#include <thrust/unique.h>

namespace {

struct is_odd {
  __host__ __device__ int operator()(int value = 1) const { return value % 2; }
};
struct by_last_digit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};
using plus = cuda::std::plus<int>;

}  // namespace

#define RUN(algorithm, ...) thrust::algorithm(p, p + n, ##__VA_ARGS__)

void run_all(thrust::device_ptr<int> p, thrust::device_ptr<float> f, int n) {
  RUN(adjacent_difference, p);
  RUN(copy, f);
  RUN(copy_if, p, is_odd{});
  RUN(fill, 1);
  RUN(for_each, is_odd{});
  RUN(gather, f, f);
  RUN(gather_if, p, f, f);
  RUN(generate, is_odd{});
  RUN(replace, 1, 2);
  RUN(replace_if, is_odd{}, 2);
  RUN(replace_copy, p, 1, 2);
  RUN(replace_copy_if, p, is_odd{}, 2);
  RUN(reverse);
  RUN(reverse_copy, p);
  RUN(scatter, p, p);
  RUN(scatter_if, p, p, p);
  RUN(sequence);
  RUN(shuffle, thrust::default_random_engine());
  RUN(shuffle_copy, p, thrust::default_random_engine());
  RUN(swap_ranges, p);
  RUN(tabulate, is_odd{});
  RUN(transform, p, is_odd{});
  RUN(transform_if, p, is_odd{}, is_odd{});
  RUN(uninitialized_copy, f);
  RUN(uninitialized_fill, 1);

  RUN(all_of, is_odd{});
  RUN(any_of, is_odd{});
  RUN(none_of, is_odd{});
  RUN(count, 1);
  RUN(count_if, is_odd{});
  RUN(equal, p);
  RUN(find, 1);
  RUN(find_if, is_odd{});
  RUN(find_if_not, is_odd{});
  RUN(inner_product, f, 0.0F);
  RUN(is_partitioned, is_odd{});
  RUN(is_sorted);
  RUN(is_sorted_until);
  RUN(max_element);
  RUN(min_element);
  RUN(minmax_element);
  RUN(mismatch, p);
  RUN(partition_point, is_odd{});
  RUN(reduce);
  RUN(reduce_by_key, f, p, f);
  RUN(transform_reduce, is_odd{}, 0, plus{});
  RUN(binary_search, p, p + n, p);
  RUN(equal_range, 1);
  RUN(lower_bound, p, p + n, p);
  RUN(upper_bound, p, p + n, p);

  RUN(exclusive_scan, p);
  RUN(exclusive_scan_by_key, f, f);
  RUN(inclusive_scan, p);
  RUN(inclusive_scan_by_key, f, f);
  RUN(transform_exclusive_scan, p, is_odd{}, 0, plus{});
  RUN(transform_inclusive_scan, p, is_odd{}, plus{});

  RUN(partition, is_odd{});
  RUN(partition_copy, p, p, is_odd{});
  RUN(stable_partition, is_odd{});
  RUN(stable_partition_copy, p, p, is_odd{});
  RUN(remove, 1);
  RUN(remove_if, is_odd{});
  RUN(remove_copy, p, 1);
  RUN(remove_copy_if, p, is_odd{});
  RUN(unique);
  RUN(unique_by_key, f);
  RUN(unique_by_key_copy, f, p, f);
  RUN(unique_copy, p);
  RUN(unique_count);

  RUN(sort);
  RUN(sort_by_key, f);
  RUN(stable_sort, by_last_digit{});
  RUN(stable_sort_by_key, f, by_last_digit{});
  RUN(merge, p, p + n, p);
  RUN(merge_by_key, p, p + n, f, f, p, f);
  RUN(set_difference, p, p + n, p);
  RUN(set_difference_by_key, p, p + n, f, f, p, f);
  RUN(set_intersection, p, p + n, p);
  RUN(set_intersection_by_key, p, p + n, f, p, f);
  RUN(set_symmetric_difference, p, p + n, p);
  RUN(set_symmetric_difference_by_key, p, p + n, f, f, p, f);
  RUN(set_union, p, p + n, p);
  RUN(set_union_by_key, p, p + n, f, f, p, f);
}
