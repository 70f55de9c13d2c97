# This directory and the one above each give a bundle to a target of the other.
cudacompat_add_bundle(from_below NAME mine SOURCES other.cu ARCHITECTURES 86 MIN_DRIVER 470
                      INCLUDE_DIRECTORIES . .. ../include DEFINITIONS "TEXT=\"a, b\"")
add_executable(from_above main.cpp)
