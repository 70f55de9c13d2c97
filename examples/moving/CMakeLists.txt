add_executable(moving main.cu)
cudacompat_widen(moving)
cudacompat_add_bundle(moving NAME moved SOURCES scale.cu)
