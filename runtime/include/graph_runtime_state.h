// What a program keeps from one run to the next, for a host that saves it or
// plans its memory.

#ifndef GRAPH_RUNTIME_STATE_H
#define GRAPH_RUNTIME_STATE_H

#include "graph_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The seed with which graphProgramSeed continues this program's sequence. It
/// waits for queued runs, and gives 0 with graphLastError set if that fails.
GRAPH_API uint64_t graphProgramSeedState(const GraphProgram *program);

/// Waits as graphProgramWait does, and frees the working memory, which the next
/// run allocates again. What a caller's CUDA graph uses stays.
GRAPH_API int graphProgramReleaseMemory(GraphProgram *program);

/// The scratch space that the program's device takes for a library call, whose
/// descriptor has static sizes. Gives -1 with graphLastError set if it fails.
GRAPH_API int64_t graphProgramScratchBytes(GraphProgram *program,
                                           const char *descriptor);

/// A number that changes with the settings on which such figures depend: the
/// count of threads, or the use of TF32.
GRAPH_API int64_t graphProgramConfiguration(const GraphProgram *program);

/// In libgraph_runtime_cpu. Each measures, with all threads and in a fraction
/// of a second: the FLOPs a second of vector instructions on factors of a float
/// type, and the bytes a second that go to and from memory.
GRAPH_API double graphCpuPeak(GraphElementType element);
GRAPH_API double graphCpuBandwidth(void);

#ifdef __cplusplus
}
#endif

#endif // GRAPH_RUNTIME_STATE_H
