add_executable(specialising main.cpp)
cudacompat_add_bundle(specialising NAME powers SOURCES power.cu ARCHITECTURES 75
                      DEFINITIONS OFFSET=0 INSTANTIATE "power<2>" EMBED_SOURCE)
