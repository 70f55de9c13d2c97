add_executable(adopting main.cu)
cudacompat_use_runtime(adopting MIN_DRIVER 470)  # The only line that is new.
