add_executable(adopting main.cu)
cudacompat_widen(adopting)
cudacompat_add_bundle(adopting NAME moved SOURCES scale.cu)
