// The C ABI for running one program on several ranks.
//
// Each rank has a communicator, a program created with it, and a thread or a
// process. A step is graphProgramRun, then graphCommunicatorFinish.

#ifndef GRAPH_RUNTIME_RANKS_H
#define GRAPH_RUNTIME_RANKS_H

#include "graph_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GRAPH_MAX_THREAD_RANKS 512

/// One rank's connection to the others. One thread uses it at a time.
typedef struct GraphCommunicator GraphCommunicator;

/// Fills `communicators` with those of `ranks` ranks that are threads of this
/// process. Returns 0 on success.
GRAPH_API int graphCommunicatorCreateThreads(int64_t ranks,
                                             GraphCommunicator **communicators);

/// Whether mpirun started this process.
GRAPH_API int graphIsUnderMpi(void);

/// This process's rank of MPI_COMM_WORLD, or null on failure. Every process
/// must call it. It initializes MPI unless the caller has.
GRAPH_API GraphCommunicator *graphCommunicatorCreateMpi(void);

/// A block of host memory to send to, or to receive from, another rank.
typedef struct GraphTransfer {
  int64_t peer;
  void *data;
  int64_t bytes;
} GraphTransfer;

/// The caller's own way to move bytes between processes. The rank's thread and
/// that of its started collectives call it, perhaps at once.
typedef struct GraphCarrier {
  void *context;
  /// Has a copy of `parcel` given to graphCommunicatorDeliver on rank `to`,
  /// after the earlier ones. It must not wait.
  void (*post)(void *context, int64_t to, const void *parcel, int64_t bytes);
  /// Returns 0 once all transfers are done. Those between two ranks match in
  /// order on each `channel`, which is 0 or 1. Before it returns anything else,
  /// it must call graphCommunicatorBreak, and be done with the memory.
  int (*exchange)(void *context, int channel, const GraphTransfer *sends,
                  int64_t numSends, const GraphTransfer *receives,
                  int64_t numReceives);
} GraphCarrier;

/// One of `ranks` processes that the carrier connects, or null on failure.
GRAPH_API GraphCommunicator *
graphCommunicatorCreateCarried(int64_t rank, int64_t ranks,
                               const GraphCarrier *carrier);

/// Hands a carried rank one parcel, or several end to end. Any thread may call
/// it. Returns 0 on success.
GRAPH_API int graphCommunicatorDeliver(GraphCommunicator *communicator,
                                       const void *parcels, int64_t bytes);

/// From now on, all that a carried rank waits for fails with the first `cause`.
/// Any thread may call it. Returns 0 on success.
GRAPH_API int graphCommunicatorBreak(GraphCommunicator *communicator,
                                     const char *cause);

/// Tells the other ranks that this one runs no more steps, as destroying it
/// would. Nothing is posted afterwards.
GRAPH_API void graphCommunicatorLeave(GraphCommunicator *communicator);

/// Ranks that wait for this one then fail. Under MPI it returns once every rank
/// has called it.
GRAPH_API void graphCommunicatorDestroy(GraphCommunicator *communicator);

GRAPH_API int64_t graphCommunicatorRank(const GraphCommunicator *communicator);
GRAPH_API int64_t graphCommunicatorSize(const GraphCommunicator *communicator);

/// Makes this thread's current GPU the one whose number is the rank's place
/// among those of its machine. Returns 0 on success.
GRAPH_API int graphCommunicatorSelectGpu(GraphCommunicator *communicator);

/// As graphProgramCreate, whose programs are the only rank of their job. The
/// communicator must outlive the program.
GRAPH_API GraphProgram *graphProgramCreateRank(const GraphImage *image,
                                               GraphCommunicator *communicator);

/// Copies host memory from rank `root` to all others, each of which must make
/// the same call. Returns 0 on success.
GRAPH_API int graphCommunicatorBroadcast(GraphCommunicator *communicator,
                                         int64_t root, void *data,
                                         int64_t bytes);

/// Ends a step, and waits for the other ranks to end it. `failure` is null, or
/// the message with which this rank has failed. Returns 0 if no rank has failed
/// and every message was received; otherwise graphLastError is the same on all.
GRAPH_API int graphCommunicatorFinish(GraphCommunicator *communicator,
                                      const char *failure);

/// What one collective op of the program did on one rank.
typedef struct GraphTraffic {
  const char *op; // "all_reduce"
  int64_t line, column;
  const int64_t *group;
  int64_t groupSize;
  int64_t calls;
  int64_t bytesReceived; // From other ranks, in all calls together.
} GraphTraffic;

/// The records of the last step that was finished, which stay valid until the
/// next one is.
GRAPH_API const GraphTraffic *
graphCommunicatorTraffic(const GraphCommunicator *communicator, int64_t *count);

/// How long, in the last step that was finished, the rank's thread stood in
/// blocking collectives, starts and waits.
GRAPH_API double
graphCommunicatorBlockedSeconds(const GraphCommunicator *communicator);

/// The time from one call of the routine `mark` to the next, or that in which
/// the data of a collective that was started there moved.
typedef struct GraphSpan {
  int64_t label;
  int64_t isTransfer;
  double begin, end; // Seconds on CLOCK_MONOTONIC.
} GraphSpan;

/// As graphCommunicatorTraffic.
GRAPH_API const GraphSpan *
graphCommunicatorSpans(const GraphCommunicator *communicator, int64_t *count);

#ifdef __cplusplus
}
#endif

#endif // GRAPH_RUNTIME_RANKS_H
