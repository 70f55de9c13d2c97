#pragma once

// How a test drives the simulated driver. It shares no code with the product.
//
// A machine is written as words, here or in the environment variable SIMULATED_DRIVER:
//   cuda=11040         what cuDriverGetVersion says; entry points that came later are missing
//   gpus=86,75         one SM for each GPU
//   init=803           what cuInit returns
//   hide=cuCtxGetId    more entry points that are missing
//   jit=221            what loading any PTX returns
//   refuse=sm_86       this target is refused with 200
//   eager=1            lazy loading is off
extern "C" {

/// Forgets every context, and becomes this machine.
void simulated_reset(const char* machine);

/// The call that comes after `calls` more fails once with `status`. Calls that release never fail.
void simulated_fail_after(int calls, int status);

/// Each load of PTX first calls this, outside the driver's lock.
void simulated_on_jit(void (*hook)());

/// Alive now: "contexts", "modules", "allocations", "streams", "libraries".
/// So far: "calls", "loads", "launches", "faults".
long simulated_count(const char* what);

/// Such as "saxpy compute_75 grid=2,1,1 block=64,1,1 shared=0 stream=0 cooperative cluster=2".
const char* simulated_last_launch();

/// The variable in the module of this function; null if that has none.
void* simulated_variable(void* function, const char* symbol);

/// Copies to a capturing stream wait until `simulated_replay`.
void simulated_capture(void* stream, bool is_capturing);
void simulated_replay();
/// Destroys the graph, with what it owns.
void simulated_end_graph();

/// The PTX that this function was loaded from; empty for a cubin.
const char* simulated_code(void* function);
/// What its JIT was told: "0=64 " for each `CUjit_option`, then the options in its fatbin.
const char* simulated_jit_options(void* function);

/// Makes a green context over the device's primary one current.
void* simulated_green_context(int device);

// Entry points that tests call as an app would.
int cuInit(unsigned flags);
int cuCtxCreate_v2(void** handle, unsigned flags, int device);
int cuCtxDestroy_v2(void* handle);
int cuCtxGetCurrent(void** handle);
int cuCtxSetCurrent(void* handle);
int cuDevicePrimaryCtxReset(int device);
int cuModuleLoadDataEx(void** module, const void* image, unsigned count, int* options,
                       void** values);
int cuModuleGetFunction(void** found, void* handle, const char* name);
int cuLaunchKernel(void* handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned shared, void* stream, void** arguments, void** extra);
}
