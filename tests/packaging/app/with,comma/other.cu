#include <kernel.cu>
