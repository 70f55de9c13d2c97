add_executable(convolution main.cpp)
cudacompat_add_bundle(convolution NAME filters SOURCES convolve.cu
                      ARCHITECTURES 75 80 90 120 MIN_DRIVER 470 EMBED_SOURCE)
