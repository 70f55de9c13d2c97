#pragma once

// Every shared library that links cudacompat has a private copy of its state, so the code that
// reaches that state must not be merged across libraries by the dynamic linker.
#if defined(__ELF__)
#define CUDACOMPAT_LOCAL __attribute__((visibility("hidden")))
#else
#define CUDACOMPAT_LOCAL
#endif
