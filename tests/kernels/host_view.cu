// What a source can learn of its host compiler. It must compile under nvcc and under NVRTC alike.
#if !defined(__GNUC__) || !defined(__linux__) || !defined(__NVCC__) || INT_MAX != 0x7FFFFFFF
#error The macros that nvcc starts with are missing.
#endif

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cfloat>
#include <climits>
#include <cmath>

#include <cstddef>
#include <cstdint>
#include <cuda/atomic>
#include <cuda/std/complex>
#include <cuda/std/limits>

#include <cuda/std/type_traits>

#if !defined(__GNUC__) || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || UINTPTR_MAX <= 0xFFFFFFFFU
#error The macros of the host are wrong after an include.
#endif
#if defined(FROM_PACK) && (!defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || RAND_MAX < 1000)
#error The macros that options and the C library add are missing.
#endif

using cuda::std::is_same_v;
static_assert(is_same_v<std::uint64_t, unsigned long> && is_same_v<cuda::std::int64_t, long>);
static_assert(is_same_v<uintptr_t, size_t> && is_same_v<int_fast16_t, long>);
static_assert(is_same_v<decltype(UINT64_C(1)), std::uint64_t> && FLT_MANT_DIG == 24);
static_assert(cuda::std::numeric_limits<std::int64_t>::min() == INT64_MIN && __LINE__ == 32);

static_assert(sizeof(pow(2.0F, 2)) == 8 && sizeof(std::pow(2.0F, 2)) == 8 &&
              sizeof(pow(2.0F, 2.0F)) == 4);
static_assert(sizeof(NULL) == sizeof(void*) && offsetof(int2, y) == 4 && WCHAR_MAX > 0xFFFF);
#ifdef __USE_FAST_MATH__
#error Only NVRTC has this macro.
#endif

#define NDEBUG
#include <assert.h>
__device__ inline void checks_nothing() { assert(undeclared); }

__global__ void high_word(std::uint64_t* words) {
  words[0] = static_cast<unsigned __int128>(words[1]) * words[2] >> 64;
}
