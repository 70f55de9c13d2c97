#include "say.cuh"

static void describe(const void* pointer) {
  cudaPointerAttributes found{};
  SAY(cudaPointerGetAttributes(&found, pointer));
  SHOW(found.type, found.device, found.devicePointer == pointer, found.hostPointer == pointer);
}

CHAPTER(host_memory) {
  void* pinned = &pinned;
  void* mapped = nullptr;
  unsigned flags = 0;
  size_t free = 0;
  size_t total = 0;
  std::vector<char> plain(1 << 16);
  SAY(cudaMallocHost(&pinned, 0));
  SHOW(pinned == nullptr);
  SAY(cudaHostAlloc(&pinned, 64, 77));
  SAY(cudaMallocHost(&pinned, 64));
  SAY(cudaHostGetFlags(&flags, pinned));
  SHOW(flags);
  SAY(cudaHostAlloc(&pinned, 64, cudaHostAllocMapped | cudaHostAllocWriteCombined));
  SAY(cudaHostGetFlags(&flags, pinned));
  SHOW(flags);
  SAY(cudaHostGetDevicePointer(&mapped, pinned, 0));
  SAY(cudaHostGetDevicePointer(&mapped, plain.data(), 0));
  describe(pinned);
  describe(plain.data());
  describe(nullptr);
  describe(zeroed());
  SAY(cudaPointerGetAttributes(nullptr, pinned));
  SAY(cudaHostRegister(plain.data(), plain.size(), cudaHostRegisterDefault));
  SAY(cudaHostRegister(plain.data(), plain.size(), cudaHostRegisterDefault));
  describe(plain.data());
  SAY(cudaHostUnregister(plain.data()));
  SAY(cudaHostUnregister(plain.data()));
  SAY(cudaFree(plain.data()));
  SAY(cudaFreeHost(plain.data()));
  SAY(cudaFreeHost(nullptr));
  SAY(cudaFreeHost(pinned));
  SAY(cudaMemGetInfo(&free, &total));
  SHOW(total);
}

CHAPTER(managed_memory) {
  constexpr size_t size = 1 << 16;
  int* shared = nullptr;
  int value = -7;
  SAY(cudaMallocManaged(&shared, 0));
  SAY(cudaMallocManaged(&shared, size, 77));
  SAY(cudaMallocManaged(&shared, size));
  describe(shared);
  SAY(LATER(cudaMemAdvise, _v2)(shared, size, cudaMemAdviseSetPreferredLocation, first_gpu));
  SAY(cudaMemRangeGetAttribute(&value, sizeof value, cudaMemRangeAttributePreferredLocation, shared,
                               size));
  SHOW(value);
  SAY(LATER(cudaMemPrefetchAsync, _v2)(shared, size, first_gpu, 0, nullptr));
  SAY(LATER(cudaMemPrefetchAsync, _v2)(shared, size, {cudaMemLocationTypeHost, 0}, 0, nullptr));
  SAY(LATER(cudaMemPrefetchAsync, _v2)(shared, size, {cudaMemLocationTypeInvalid, 0}, 0, nullptr));
  void* results = &value;
  size_t result_size = sizeof value;
  cudaMemRangeAttribute name = cudaMemRangeAttributeLastPrefetchLocation;
  SAY(cudaMemRangeGetAttributes(&results, &result_size, &name, 1, shared, size));
  SHOW(value);
#if CUDART_VERSION < 13000
  SAY(cudaMemAdvise(shared, size, cudaMemAdviseSetAccessedBy, 0));
  SAY(cudaMemPrefetchAsync(shared, size, 0, nullptr));
#endif
  SAY(cudaStreamAttachMemAsync(new_stream(), shared, 0, cudaMemAttachSingle));
  SAY(cudaFree(shared));
}

CHAPTER(linear_copies) {
  const std::vector<unsigned char> source = pattern(1 << 14);
  std::vector<unsigned char> host(source.size());
  const cudaStream_t stream = default_stream;
  auto* a = zeroed<unsigned char>(source.size());
  auto* b = zeroed<unsigned char>(source.size());
  const auto state = [&] {
    SHOW(hash_of(a, host.size()), hash_of(b, host.size()), hash_of(host.data(), host.size()));
  };
  SAY(cudaMemcpyAsync(a, source.data(), source.size(), cudaMemcpyHostToDevice, stream));
  SAY(cudaMemcpyAsync(b, a + 1, 100, cudaMemcpyDeviceToDevice, stream));
  SAY(cudaMemcpyAsync(host.data(), b, 50, cudaMemcpyDeviceToHost, stream));
  SAY(cudaMemcpyAsync(&host[50], source.data(), 9, cudaMemcpyHostToHost, stream));
  state();
  SAY(cudaMemcpy(&host[60], source.data(), 9, cudaMemcpyHostToHost));
  SAY(cudaMemcpyPeer(b + 200, 0, a, 0, 16));
  SAY(cudaMemcpyPeerAsync(b + 300, 0, a, 0, 16, stream));
  SAY(cudaMemcpyPeer(b, no_such_device, a, 0, 16));
  SAY(cudaMemsetAsync(b + 400, 3, 5, stream));
  state();
  // Programs get the direction wrong, and rely on what comes of it.
  for (const cudaMemcpyKind kind : {cudaMemcpyHostToHost, cudaMemcpyHostToDevice,
                                    cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice}) {
    SHOW(kind, cudaMemcpy(b, source.data(), 8, kind), cudaMemcpy(host.data(), a, 8, kind),
         cudaMemcpy(b + 8, a, 8, kind), cudaMemcpy(&host[8], source.data(), 8, kind));
  }
  cudaGetLastError();
  SAY(cudaMemcpy(nullptr, a, 8, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpy(a, source.data(), 0, static_cast<cudaMemcpyKind>(9)));
  SAY(cudaMemset(host.data(), 0, 8));
  SAY(cudaMemcpy2D(b + 1, 33, source.data(), 20, 17, 9, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy2DAsync(&host[999], 40, a, 64, 30, 5, cudaMemcpyDefault, stream));
  SAY(cudaMemcpy2D(b + 2000, 37, a, 41, 30, 5, cudaMemcpyDeviceToDevice));
  SAY(cudaMemcpy2DAsync(b + 3000, 37, a, 41, 30, 5, cudaMemcpyDeviceToDevice, stream));
  SAY(cudaMemcpy2D(b, 8, a, 64, 30, 5, cudaMemcpyDefault));
  SAY(cudaMemcpy2D(b, 8, a, 0, 30, 1, cudaMemcpyDefault));
  SAY(cudaMemcpy2D(b, 8, a, 64, 0, 5, cudaMemcpyDefault));
  SAY(cudaMemset2D(b + 4000, 50, 9, 7, 3));
  SAY(cudaMemset2DAsync(b + 5000, 50, 8, 7, 3, stream));
  SAY(cudaMemset2D(b, 5, 9, 7, 3));
  state();
}

CHAPTER(boxes) {
  std::vector<unsigned char> host = pattern(40 * 6 * 5);
  const cudaStream_t stream = default_stream;
  void* rows = nullptr;
  size_t pitch = 1;
  cudaPitchedPtr a{};
  cudaPitchedPtr b{};
  SAY(cudaMallocPitch(&rows, &pitch, 0, 3));
  SHOW(rows == nullptr, pitch);
  SAY(cudaMallocPitch(&rows, &pitch, 100, 3));
  SAY(cudaMalloc3D(&a, {40, 6, 5}));
  SAY(cudaMalloc3D(&b, {40, 6, 5}));
  SHOW(pitch, a.pitch, a.xsize, a.ysize);
  SAY(cudaMemset3D(a, 1, {a.pitch, 6, 5}));
  SAY(cudaMemset3D(b, 2, {b.pitch, 6, 5}));
  SAY(cudaMemset3DAsync(b, 3, {7, 2, 3}, stream));
  SAY(cudaMemset3D(b, 3, {7, 9, 3}));
  SAY(cudaMemset3D(b, 3, {b.pitch + 1, 2, 3}));
  cudaMemcpy3DParms copy{nullptr, {1, 1, 1},  {host.data(), 40, 40, 6}, nullptr, {2, 0, 1},
                         a,       {30, 4, 3}, cudaMemcpyHostToDevice};
  SAY(cudaMemcpy3D(&copy));
  copy.dstPos = {};
  SAY(cudaMemcpy3DAsync(&copy, stream));
  cudaMemcpy3DPeerParms peers{nullptr, {}, a, 0, nullptr, {9, 1, 0}, b, 0, {20, 3, 2}};
  SAY(cudaMemcpy3DPeer(&peers));
  peers.dstPos.z = 3;
  SAY(cudaMemcpy3DPeerAsync(&peers, stream));
  SHOW(hash_of(a.ptr, a.pitch * 30), hash_of(b.ptr, b.pitch * 30));
  const auto changed = [&](auto change) {
    cudaMemcpy3DParms other = copy;
    change(other);
    return cudaMemcpy3D(&other);
  };
  SAY(cudaMemcpy3D(nullptr));
  SAY(changed([](auto& it) { it.srcPtr.pitch = 8; }));
  SAY(changed([](auto& it) { it.srcPtr.ysize = 2; }));
  SAY(changed([](auto& it) { it.srcPtr.ysize = 0; }));
  SAY(changed([](auto& it) { it.srcPtr.ptr = nullptr; }));
  SAY(changed([](auto& it) { it.extent.depth = 0; }));
  SAY(changed([](auto& it) { it = {}; }));
  SAY(changed([](auto& it) { it.kind = static_cast<cudaMemcpyKind>(9); }));
}

CHAPTER(pools) {
  const cudaStream_t stream = new_stream();
  cudaMemPool_t usual = nullptr;
  cudaMemPool_t own = nullptr;
  cudaMemPool_t found = nullptr;
  void* memory = nullptr;
  SAY(cudaMallocAsync(&memory, 0, stream));
  SAY(cudaFreeAsync(nullptr, stream));
  SAY(cudaMallocAsync(&memory, 64, stream));
  SAY(cudaFreeAsync(memory, stream));
  SAY(cudaDeviceGetDefaultMemPool(&usual, 0));
  SAY(cudaDeviceGetDefaultMemPool(&found, no_such_device));
  cudaMemPoolProps wanted{cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor,
                          first_gpu};
  SAY(cudaMemPoolCreate(&own, &wanted));
  SAY(cudaDeviceSetMemPool(0, own));
  SAY(cudaDeviceGetMemPool(&found, 0));
  SHOW(found == own);
  SAY(cudaDeviceSetMemPool(0, usual));
  unsigned long long threshold = 1 << 20;
  SAY(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &threshold));
  SAY(cudaMemPoolGetAttribute(own, cudaMemPoolAttrReleaseThreshold, &threshold));
  cudaMemAccessDesc access{first_gpu, cudaMemAccessFlagsProtReadWrite};
  SAY(cudaMemPoolSetAccess(own, &access, 1));
  SAY(cudaMemPoolGetAccess(&access.flags, own, &access.location));
  SHOW(threshold, access.flags);
  SAY(cudaMallocFromPoolAsync(&memory, 64, own, stream));
  int descriptor = -1;
  cudaMemPoolPtrExportData exported{};
  SAY(cudaMemPoolExportToShareableHandle(&descriptor, own, cudaMemHandleTypePosixFileDescriptor,
                                         0));
  SAY(cudaMemPoolExportPointer(&exported, memory));
  SAY(cudaMemPoolImportFromShareableHandle(&found,
                                           reinterpret_cast<void*>(static_cast<size_t>(descriptor)),
                                           cudaMemHandleTypePosixFileDescriptor, 0));
  SAY(cudaMemPoolImportPointer(&memory, found, &exported));
  SAY(cudaMemPoolTrimTo(own, 0));
  SAY(cudaMemPoolDestroy(own));
  SAY(cudaMemPoolDestroy(usual));
}

CHAPTER(recent_memory_calls) {
  const cudaStream_t stream = new_stream();
  const std::vector<unsigned char> source = pattern(64);
  void* to = zeroed<char>(128);
  void* from = const_cast<unsigned char*>(source.data());
  size_t size = source.size();
  size_t first = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  cudaMemcpy3DBatchOp box{{cudaMemcpyOperandTypePointer},
                          {cudaMemcpyOperandTypePointer},
                          {8, 2, 2},
                          cudaMemcpySrcAccessOrderStream};
  box.src.op.ptr.ptr = from;
  box.dst.op.ptr.ptr = static_cast<char*>(to) + 64;
#if CUDART_VERSION >= 13000
  SAY(cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &first, 1, stream));
  SAY(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
  void* shared = nullptr;
  size = 1 << 21;
  cudaMemLocation location = first_gpu;
  cudaMemPool_t pool = nullptr;
  SAY(cudaMallocManaged(&shared, size));
  SAY(cudaMemPrefetchBatchAsync(&shared, &size, 1, &location, &first, 1, 0, stream));
  SAY(cudaMemDiscardBatchAsync(&shared, &size, 1, 0, stream));
  SAY(cudaMemDiscardAndPrefetchBatchAsync(&shared, &size, 1, &location, &first, 1, 0, stream));
  SAY(cudaMemGetDefaultMemPool(&pool, &location, cudaMemAllocationTypePinned));
  SAY(cudaMemSetMemPool(&location, cudaMemAllocationTypePinned, pool));
  SAY(cudaMemGetMemPool(&pool, &location, cudaMemAllocationTypePinned));
#else
  size_t failed = 0;
  SAY(cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &first, 1, &failed, stream));
  SAY(cudaMemcpy3DBatchAsync(1, &box, &failed, 0, stream));
#endif
  SHOW(hash_of(to, 128));
}
