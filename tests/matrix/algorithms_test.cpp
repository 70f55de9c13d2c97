#include "matrix/promised.hpp"

namespace test {

TEST_CASE("every device-wide algorithm of CUB and Thrust reaches driver 470") {
  const packing work;
  for (const int sm : {75, 86}) {
    work.pack(0, {source_of("cub_algorithms.cu"), source_of("thrust_algorithms.cu"),
                  "--architectures", cat(sm, "-virtual"), "--min-driver", "470", "--", "-w"});
    CHECK(kernels_left_out(work, driver_470, sm) == "");
  }
}

}  // namespace test
