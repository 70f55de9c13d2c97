add_library(in_objects OBJECT ../kernels.cu)
add_library(unadopted SHARED EXCLUDE_FROM_ALL ../kernels.cu)

add_library(relocatable STATIC ../kernels.cu ../early.cu)
set_target_properties(relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
cudacompat_use_runtime(relocatable MIN_DRIVER 470)
