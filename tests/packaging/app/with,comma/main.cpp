#include <cudacompat/select.hpp>

#include "others.hpp"

int main() { return cudacompat::select(others) ? 0 : 1; }
