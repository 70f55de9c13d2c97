#pragma once

#include <new>

namespace cudacompat {

/// The one `T` of this copy of the library. It is made on first use and never destroyed, so that
/// other threads and the app's static destructors can use it while the process exits.
template <class T>
T& immortal() {
  alignas(T) static unsigned char storage[sizeof(T)];
  static T* const object = new (storage) T();
  return *object;
}

}  // namespace cudacompat
