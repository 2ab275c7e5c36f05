// The C ABI for running a compiled program. It needs no LLVM.
//
// A library written by `graph-run --emit-library` exports one function,
// `const GraphImage *graphImage(void)`. Hand its result to graphProgramCreate.

#ifndef GRAPH_RUNTIME_H
#define GRAPH_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAPH_API __attribute__((visibility("default")))
#define GRAPH_ABI_VERSION 1
/// In a program's signature: a size that may differ from run to run.
#define GRAPH_DYNAMIC (-1)

typedef enum GraphElementType {
  GraphF16,
  GraphBF16,
  GraphF32,
  GraphF64,
  GraphI1, // One byte an element, 0 or 1.
  GraphI8,
  GraphI16,
  GraphI32,
  GraphI64,
} GraphElementType;

typedef struct GraphTensorType {
  int32_t elementType; // A GraphElementType.
  int32_t rank;
  const int64_t *shape;
} GraphTensorType;

/// A dense row-major tensor that the caller owns.
typedef struct GraphTensor {
  void *data;
  GraphTensorType type;
  /// Nonzero if `data` is CUDA memory. A CUDA program copies host tensors to
  /// and from the device itself; other programs refuse device tensors.
  int32_t onDevice;
} GraphTensor;

typedef struct GraphDevice GraphDevice;
typedef struct GraphProgram GraphProgram;

/// What the compiler emits.
typedef struct GraphImage {
  int64_t abiVersion;
  /// graphReferenceDevice, graphCpuDevice or graphCudaDevice.
  GraphDevice *(*createDevice)(void);
  /// A descriptor: "main in=f32:4x4 in=i64: out=f32:4 arena=1024".
  const char *signature;
  /// Takes the inputs, the outputs and the arena, in that order.
  void (*entry)(void **buffers);
} GraphImage;

/// The message of this thread's last failed call.
GRAPH_API const char *graphLastError(void);

/// The type's name as MLIR spells it, and the bytes of one element.
GRAPH_API const char *graphElementTypeName(int32_t elementType);
GRAPH_API int64_t graphElementTypeBytes(int32_t elementType);

/// Opens the device. Returns null on failure. The image must outlive the
/// program.
GRAPH_API GraphProgram *graphProgramCreate(const GraphImage *image);
GRAPH_API void graphProgramDestroy(GraphProgram *program);

GRAPH_API int64_t graphProgramNumInputs(const GraphProgram *program);
GRAPH_API int64_t graphProgramNumOutputs(const GraphProgram *program);
GRAPH_API GraphTensorType graphProgramInputType(const GraphProgram *program,
                                                int64_t index);
GRAPH_API GraphTensorType graphProgramOutputType(const GraphProgram *program,
                                                 int64_t index);

/// The input whose memory a run may give to this output, or -1. It is the one
/// that `graph.updates` names, if both have one static type.
GRAPH_API int64_t graphProgramUpdatedInput(const GraphProgram *program,
                                           int64_t output);

/// The bytes that the buffer planner laid out for intermediate values.
GRAPH_API int64_t graphProgramArenaBytes(const GraphProgram *program);

/// The most bytes that the program has held at once: arena, frames allocated
/// at run time and library scratch space, but no input or output.
GRAPH_API int64_t graphProgramPeakBytes(const GraphProgram *program);

/// Restarts the sequence that graph.next_seed draws from. It starts at 0.
GRAPH_API void graphProgramSeed(GraphProgram *program, uint64_t seed);

/// Runs the program once; returns 0 on success. Inputs are only read, and
/// outputs must overlap neither them nor each other, but an output may have the
/// `data` of its graphProgramUpdatedInput. A run that fails leaves such an
/// input as it was. Calls on one program take turns.
/// `stream` is a cudaStream_t or null; if every tensor is on the device, the
/// call returns once the work is queued there.
GRAPH_API int graphProgramRun(GraphProgram *program, const GraphTensor *inputs,
                              int64_t numInputs, const GraphTensor *outputs,
                              int64_t numOutputs, void *stream);

/// Waits for the runs that returned with their work queued, and returns 0
/// unless one met bad data, such as an index out of range. Without this call, a
/// later run fails in its place.
GRAPH_API int graphProgramWait(GraphProgram *program);

/// Provides the memory for output `index`, whose type `tensor` holds, by
/// setting its `data` and `onDevice`. Returns 0 on success.
typedef int (*GraphAllocator)(void *context, int64_t index,
                              GraphTensor *tensor);

/// graphProgramRun for callers that do not know the outputs' shapes. Where an
/// output's type is dynamic, its entry in `outputs` is ignored, and `allocate`
/// is called once the shape is known.
GRAPH_API int graphProgramRunAllocating(GraphProgram *program,
                                        const GraphTensor *inputs,
                                        int64_t numInputs,
                                        const GraphTensor *outputs,
                                        int64_t numOutputs, void *stream,
                                        GraphAllocator allocate, void *context);

#ifdef __cplusplus
}
#endif

#endif // GRAPH_RUNTIME_H
