#pragma once

#include "../one.cuh"

constexpr unsigned offset = one;
