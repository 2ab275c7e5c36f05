// What generated code calls. Each function acts on the program that this
// thread is running. None reports failure: the first error is kept for
// graphProgramRun to return, and every call after it does nothing, so
// generated code needs no error branches.

#ifndef GRAPH_RUNTIME_CALLS_H
#define GRAPH_RUNTIME_CALLS_H

#include "graph_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Each lives in the library of its target, and returns null with
/// graphLastError set if the device cannot be opened.
GRAPH_API GraphDevice *graphReferenceDevice(void); // libgraph_runtime
GRAPH_API GraphDevice *graphCpuDevice(void);       // libgraph_runtime_cpu
GRAPH_API GraphDevice *graphCudaDevice(void);      // libgraph_runtime_cuda

/// Runs the library routine that `descriptor` describes (docs/runtime.md) on
/// its inputs and then its outputs. The string is a constant of the image: its
/// address is the key under which the prepared routine is cached.
GRAPH_API void graphRtCall(const char *descriptor, void **buffers);

/// For a descriptor with question marks, which `sizes` fills in order.
/// graphRtInit only prepares the routine; a bounded number are kept.
GRAPH_API void graphRtInit(const char *descriptor, const int64_t *sizes);
GRAPH_API void graphRtCallSized(const char *descriptor, void **buffers,
                                const int64_t *sizes);

/// graphRtCallSized for code that runs outside any program, in
/// libgraph_runtime_cpu. On failure it prints the cause and ends the process.
GRAPH_API void graphCpuCall(const char *descriptor, void **buffers,
                            const int64_t *sizes);

/// Runs a routine that allocates its outputs as graphRtAllocate would. It
/// stores their addresses and dynamic sizes after those of the inputs.
GRAPH_API void graphRtProduce(const char *descriptor, void **buffers,
                              int64_t *sizes);

/// Fails the run unless `holds`. `sizes` fills the message's last question
/// marks.
GRAPH_API void graphRtCheck(int64_t holds, const char *place,
                            const char *message, const int64_t *sizes,
                            int64_t numSizes);

#define GRAPH_FAULT_NUMBERS 2

/// The arguments of graphRtCheck for the first check that failed in a kernel. A
/// task claims it by exchanging a null `message`, and only then fills the rest.
typedef struct GraphFault {
  const char *message;
  const char *place;
  int64_t numSizes;
  int64_t sizes[GRAPH_FAULT_NUMBERS];
} GraphFault;

/// The program's record, which the device's kernels can write.
GRAPH_API GraphFault *graphRtFault(void);

/// A size of one of this run's inputs.
GRAPH_API int64_t graphRtInputSize(int64_t input, int64_t axis);
/// Gets the memory for an output of dynamic shape ahead of its delivery.
GRAPH_API void graphRtReserve(int64_t output, const int64_t *sizes);
/// Delivers an output of dynamic shape, and frees its buffer.
GRAPH_API void graphRtResult(int64_t output, void *buffer,
                             const int64_t *sizes);

/// A generated host kernel, which computes the tasks in [begin, end).
typedef void (*GraphKernel)(void **buffers, const int64_t *parameters,
                            int64_t begin, int64_t end);

/// Runs tasks [0, tasks), on several threads if the device has them and `work`,
/// the number of innermost iterations in all tasks together, repays that.
GRAPH_API void graphRtLaunch(GraphKernel kernel, void **buffers,
                             const int64_t *parameters, int64_t tasks,
                             int64_t work);

/// Launches kernel `name` of the module `ptx` on a one-dimensional grid of at
/// least `tasks` threads (never 0). Its arguments are the buffers, the
/// parameters and `tasks`, 8 bytes each. Both strings are constants of the
/// image.
GRAPH_API void graphRtLaunchPtx(const char *ptx, const char *name,
                                void **buffers, int64_t numBuffers,
                                const int64_t *parameters,
                                int64_t numParameters, int64_t tasks);

/// The device's copy of a constant of the image, made on first use.
GRAPH_API void *graphRtConstant(const void *data, int64_t bytes);

/// Copies between two buffers of the device.
GRAPH_API void graphRtCopy(void *to, const void *from, int64_t bytes);

/// Waits for the device and copies to the host; gives zeros after an error.
GRAPH_API void graphRtRead(void *host, const void *from, int64_t bytes);

/// Device memory outside the arena, aligned to 256 bytes. The reference device
/// fills it with 0xFF bytes, which is a NaN in every float type.
GRAPH_API void *graphRtAllocate(int64_t bytes);
GRAPH_API void *graphRtAllocateProduct(const int64_t *factors, int64_t count);
/// Gives `room` itself if the product fits into it. Either is to be freed.
GRAPH_API void *graphRtAllocateIn(void *room, int64_t roomBytes,
                                  const int64_t *factors, int64_t count);
GRAPH_API void graphRtFree(void *buffer);

/// Brackets the body of a recursive function. graphRtEnter returns 0 if the
/// body must be skipped: after an error, or past the limit on call depth,
/// which is one. graphRtLeave follows either way.
GRAPH_API int32_t graphRtEnter(void);
GRAPH_API void graphRtLeave(void);

#ifdef __cplusplus
}
#endif

#endif // GRAPH_RUNTIME_CALLS_H
