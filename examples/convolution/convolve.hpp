#pragma once

constexpr int radius = 7;
constexpr int tap_count = 2 * radius + 1;
constexpr int block_size = 256;
