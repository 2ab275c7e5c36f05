// Stands in for the stream of started collectives, and for events.
//
// Its work is done at once like any other, but what it writes reads as NaN
// until another stream has waited for an event that follows the work.

#ifndef GRAPH_TEST_CUDA_STANDIN_SECONDSTREAM_H
#define GRAPH_TEST_CUDA_STANDIN_SECONDSTREAM_H

#include <cuda_runtime_api.h>

/// Each does nothing unless a second stream is involved.
namespace standin::second {

void noteWork(cudaStream_t stream, void *written, size_t bytes);
/// Aborts if an NCCL op on `stream` could overtake one on the second stream.
void noteCollective(cudaStream_t stream);
void record(cudaEvent_t event, cudaStream_t stream);
void wait(cudaStream_t stream, cudaEvent_t event);
void synchronize(cudaStream_t stream);

} // namespace standin::second

#endif // GRAPH_TEST_CUDA_STANDIN_SECONDSTREAM_H
