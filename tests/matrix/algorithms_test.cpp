#include "matrix/promised.hpp"

namespace test {

TEST_CASE("every device-wide algorithm of CUB and Thrust reaches driver 470") {
  const packing work;
  // One target, since each takes minutes. This one uses the newest instructions that 470 can meet.
  work.pack(0, {source_of("cub_algorithms.cu"), source_of("thrust_algorithms.cu"),
                "--architectures", "86-virtual", "--min-driver", "470", "--", "-w"});
  CHECK(kernels_left_out(work, driver_470, 86) == "");
}

}  // namespace test
