// The usual case is built ahead. Any other is compiled when it is first wanted, and then cached.
#include <cudacompat/cudacompat.hpp>
#include <iostream>

#include "powers.hpp"

namespace {

bool check(int exponent, int offset, int expected) {
  const std::string name = "power<" + std::to_string(exponent) + ">";
  const auto power = cudacompat::select<void(int, int*)>(
      powers, name, cudacompat::options().define("OFFSET", std::to_string(offset)));
  if (!power) {
    std::cout << power.error().message() << '\n';
    return false;
  }
  const auto out = cudacompat::device_buffer<int>::allocate(1).value();
  int value = 0;
  power.value().launch({1, 1}, 3, out.data()).value();
  out.read(&value, 1).value();
  std::cout << name << "(3) + " << offset << " = " << value << ", by "
            << to_string(*power.value().report().chosen()) << '\n';
  return value == expected;
}

}  // namespace

int main() { return check(2, 0, 9) && check(5, 0, 243) && check(2, 100, 109) ? 0 : 1; }
