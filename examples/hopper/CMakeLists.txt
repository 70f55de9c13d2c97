add_executable(hopper main.cpp)
cudacompat_add_bundle(hopper NAME reductions SOURCES sum.cu ARCHITECTURES 75 90a)
