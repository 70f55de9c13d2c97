#pragma once

#include <cudacompat/version.hpp>
#include <string_view>

namespace cudacompat::system {

struct driver_symbols {
  cuda_version since;
  std::string_view names;  ///< Each without its "cu", and followed by a space.
};

// The driver's entry points that came after CUDA 7.0, up to 13.0. The versions are those that the
// toolkit documents; tests/matrix holds them to the real drivers 470 and 535.
inline constexpr driver_symbols later_driver_symbols[] = {
    {{8, 0},
     "DeviceGetP2PAttribute MemAdvise MemPrefetchAsync MemRangeGetAttribute "
     "MemRangeGetAttributes StreamBatchMemOp StreamWaitValue32 StreamWriteValue32 "
     "TexRefGetBorderColor TexRefSetBorderColor "},
    {{9, 0},
     "FuncSetAttribute LaunchCooperativeKernel LaunchCooperativeKernelMultiDevice "
     "StreamWaitValue64 StreamWriteValue64 "},
    {{9, 2}, "DeviceGetUuid StreamGetCtx "},
    {{10, 0},
     "DestroyExternalMemory DestroyExternalSemaphore DeviceGetLuid ExternalMemoryGetMappedBuffer "
     "ExternalMemoryGetMappedMipmappedArray GraphAddChildGraphNode GraphAddDependencies "
     "GraphAddEmptyNode GraphAddHostNode GraphAddKernelNode GraphAddMemcpyNode "
     "GraphAddMemsetNode GraphChildGraphNodeGetGraph GraphClone GraphCreate GraphDestroy "
     "GraphDestroyNode GraphExecDestroy GraphGetEdges GraphGetNodes GraphGetRootNodes "
     "GraphHostNodeGetParams GraphHostNodeSetParams GraphInstantiate GraphKernelNodeGetParams "
     "GraphKernelNodeSetParams GraphLaunch GraphMemcpyNodeGetParams GraphMemcpyNodeSetParams "
     "GraphMemsetNodeGetParams GraphMemsetNodeSetParams GraphNodeFindInClone "
     "GraphNodeGetDependencies GraphNodeGetDependentNodes GraphNodeGetType "
     "GraphRemoveDependencies ImportExternalMemory ImportExternalSemaphore LaunchHostFunc "
     "SignalExternalSemaphoresAsync StreamBeginCapture StreamEndCapture StreamIsCapturing "
     "WaitExternalSemaphoresAsync "},
    {{10, 1},
     "GraphExecKernelNodeSetParams StreamBeginCapture_v2 StreamGetCaptureInfo "
     "ThreadExchangeStreamCaptureMode "},
    {{10, 2},
     "DeviceGetNvSciSyncAttributes GraphExecHostNodeSetParams GraphExecMemcpyNodeSetParams "
     "GraphExecMemsetNodeSetParams GraphExecUpdate MemAddressFree MemAddressReserve MemCreate "
     "MemExportToShareableHandle MemGetAccess MemGetAllocationGranularity "
     "MemGetAllocationPropertiesFromHandle MemImportFromShareableHandle MemMap MemRelease "
     "MemSetAccess MemUnmap OccupancyAvailableDynamicSMemPerBlock "},
    {{11, 0},
     "CtxResetPersistingL2Cache DevicePrimaryCtxRelease_v2 DevicePrimaryCtxReset_v2 "
     "DevicePrimaryCtxSetFlags_v2 FuncGetModule GraphInstantiate_v2 "
     "GraphKernelNodeCopyAttributes GraphKernelNodeGetAttribute GraphKernelNodeSetAttribute "
     "IpcOpenMemHandle_v2 MemRetainAllocationHandle StreamCopyAttributes StreamGetAttribute "
     "StreamSetAttribute "},
    {{11, 1},
     "ArrayGetSparseProperties DeviceGetTexture1DLinearMaxWidth EventRecordWithFlags "
     "GraphAddEventRecordNode GraphAddEventWaitNode GraphEventRecordNodeGetEvent "
     "GraphEventRecordNodeSetEvent GraphEventWaitNodeGetEvent GraphEventWaitNodeSetEvent "
     "GraphExecChildGraphNodeSetParams GraphExecEventRecordNodeSetEvent "
     "GraphExecEventWaitNodeSetEvent GraphUpload MemMapArrayAsync "
     "MipmappedArrayGetSparseProperties "},
    {{11, 2},
     "ArrayGetPlane DeviceGetDefaultMemPool DeviceGetMemPool DeviceSetMemPool "
     "GraphAddExternalSemaphoresSignalNode GraphAddExternalSemaphoresWaitNode "
     "GraphExecExternalSemaphoresSignalNodeSetParams "
     "GraphExecExternalSemaphoresWaitNodeSetParams GraphExternalSemaphoresSignalNodeGetParams "
     "GraphExternalSemaphoresSignalNodeSetParams GraphExternalSemaphoresWaitNodeGetParams "
     "GraphExternalSemaphoresWaitNodeSetParams MemAllocAsync MemAllocFromPoolAsync MemFreeAsync "
     "MemPoolCreate MemPoolDestroy MemPoolExportPointer MemPoolExportToShareableHandle "
     "MemPoolGetAccess MemPoolGetAttribute MemPoolImportFromShareableHandle MemPoolImportPointer "
     "MemPoolSetAccess MemPoolSetAttribute MemPoolTrimTo "},
    {{11, 3},
     "FlushGPUDirectRDMAWrites GetProcAddress GraphDebugDotPrint GraphReleaseUserObject "
     "GraphRetainUserObject StreamGetCaptureInfo_v2 StreamUpdateCaptureDependencies "
     "UserObjectCreate UserObjectRelease UserObjectRetain "},
    {{11, 4},
     "CtxCreate_v3 CtxGetExecAffinity DeviceGetExecAffinitySupport DeviceGetGraphMemAttribute "
     "DeviceGetUuid_v2 DeviceGraphMemTrim DeviceSetGraphMemAttribute GraphAddMemAllocNode "
     "GraphAddMemFreeNode GraphInstantiateWithFlags GraphMemAllocNodeGetParams "
     "GraphMemFreeNodeGetParams "},
    {{11, 6},
     "ArrayGetMemoryRequirements GraphNodeGetEnabled GraphNodeSetEnabled "
     "MipmappedArrayGetMemoryRequirements "},
    {{11, 7},
     "GraphAddBatchMemOpNode GraphBatchMemOpNodeGetParams GraphBatchMemOpNodeSetParams "
     "GraphExecBatchMemOpNodeSetParams MemGetHandleForAddressRange ModuleGetLoadingMode "
     "OccupancyMaxActiveClusters OccupancyMaxPotentialClusterSize StreamBatchMemOp_v2 "
     "StreamWaitValue32_v2 StreamWaitValue64_v2 StreamWriteValue32_v2 StreamWriteValue64_v2 "},
    {{11, 8}, "LaunchKernelEx "},
    {{12, 0},
     "CtxGetId GetProcAddress_v2 GraphAddKernelNode_v2 GraphExecGetFlags "
     "GraphExecKernelNodeSetParams_v2 GraphExecUpdate_v2 GraphInstantiateWithParams "
     "GraphKernelNodeGetParams_v2 GraphKernelNodeSetParams_v2 KernelGetAttribute "
     "KernelGetFunction KernelSetAttribute KernelSetCacheConfig LibraryGetGlobal "
     "LibraryGetKernel LibraryGetManaged LibraryGetModule LibraryGetUnifiedFunction "
     "LibraryLoadData LibraryLoadFromFile LibraryUnload StreamGetId TensorMapEncodeIm2col "
     "TensorMapEncodeTiled TensorMapReplaceAddress "},
    {{12, 1},
     "CoredumpGetAttribute CoredumpGetAttributeGlobal CoredumpSetAttribute "
     "CoredumpSetAttributeGlobal CtxSetFlags MulticastAddDevice MulticastBindAddr "
     "MulticastBindMem MulticastCreate MulticastGetGranularity MulticastUnbind "},
    {{12, 2},
     "GraphAddNode GraphExecNodeSetParams GraphNodeSetParams MemAdvise_v2 MemPrefetchAsync_v2 "},
    {{12, 3},
     "FuncGetName GraphAddDependencies_v2 GraphAddNode_v2 GraphConditionalHandleCreate "
     "GraphGetEdges_v2 GraphNodeGetDependencies_v2 GraphNodeGetDependentNodes_v2 "
     "GraphRemoveDependencies_v2 KernelGetName StreamBeginCaptureToGraph StreamGetCaptureInfo_v3 "
     "StreamUpdateCaptureDependencies_v2 "},
    {{12, 4},
     "CtxFromGreenCtx CtxGetDevResource DevResourceGenerateDesc DevSmResourceSplitByCount "
     "DeviceGetDevResource DeviceRegisterAsyncNotification DeviceUnregisterAsyncNotification "
     "FuncGetParamInfo FuncIsLoaded FuncLoad GreenCtxCreate GreenCtxDestroy "
     "GreenCtxGetDevResource GreenCtxRecordEvent GreenCtxWaitEvent KernelGetParamInfo "
     "LibraryEnumerateKernels LibraryGetKernelCount ModuleEnumerateFunctions "
     "ModuleGetFunctionCount StreamGetGreenCtx "},
    {{12, 5},
     "CtxCreate_v4 CtxRecordEvent CtxWaitEvent GreenCtxStreamCreate KernelGetLibrary "
     "StreamGetCtx_v2 "},
    {{12, 6}, "MemBatchDecompressAsync "},
    {{12, 8},
     "CheckpointProcessCheckpoint CheckpointProcessGetRestoreThreadId CheckpointProcessGetState "
     "CheckpointProcessLock CheckpointProcessRestore CheckpointProcessUnlock EventElapsedTime_v2 "
     "Memcpy3DBatchAsync MemcpyBatchAsync StreamGetDevice TensorMapEncodeIm2colWide "},
    {{12, 9},
     "GreenCtxGetId LogsCurrent LogsDumpToFile LogsDumpToMemory LogsRegisterCallback "
     "LogsUnregisterCallback "},
    {{13, 0},
     "CtxGetDevice_v2 CtxSynchronize_v2 DeviceGetHostAtomicCapabilities "
     "DeviceGetP2PAtomicCapabilities MemDiscardAndPrefetchBatchAsync MemDiscardBatchAsync "
     "MemGetDefaultMemPool MemGetMemPool MemPrefetchBatchAsync MemSetMemPool "
     "Memcpy3DBatchAsync_v2 MemcpyBatchAsync_v2 "},
};

/// Not known for a symbol that every driver has, or that is not the driver's.
cuda_version first_driver_with(std::string_view symbol);

}  // namespace cudacompat::system
