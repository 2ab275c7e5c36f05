// What a program keeps from one run to the next, for a host that saves it.

#ifndef GRAPH_RUNTIME_STATE_H
#define GRAPH_RUNTIME_STATE_H

#include "graph_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The seed with which graphProgramSeed continues this program's sequence. It
/// waits for queued runs, and gives 0 with graphLastError set if that fails.
GRAPH_API uint64_t graphProgramSeedState(const GraphProgram *program);

#ifdef __cplusplus
}
#endif

#endif // GRAPH_RUNTIME_STATE_H
