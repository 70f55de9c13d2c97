#pragma once

#include <cudacompat/memory.hpp>
#include <cudacompat/preflight.hpp>
#include <cudacompat/probe.hpp>
#include <cudacompat/select.hpp>
#include <cudacompat/warm_up.hpp>
