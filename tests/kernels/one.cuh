#pragma once

constexpr unsigned one = 1;
