// cuDNN's descriptors of tensors.

#ifndef GRAPH_RUNTIME_CUDA_TENSORS_H
#define GRAPH_RUNTIME_CUDA_TENSORS_H

#include "core/Problems.h"
#include "cuda/Status.h"

namespace graph::runtime {

using TensorDescriptor =
    Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;
using FilterDescriptor =
    Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor>;

std::vector<int> toInts(const Numbers &numbers);

TensorDescriptor createTensorDescriptor();
TensorDescriptor describeTensor(GraphElementType element, const Numbers &sizes,
                                bool channelsLast);
FilterDescriptor describeFilter(GraphElementType element, const Numbers &sizes,
                                bool channelsLast);

int64_t countBytes(GraphElementType element, const Numbers &sizes);

/// Throws unless the sizes that cuDNN derived are those that the call states.
void checkOutputSizes(std::span<const int> derived, const Numbers &stated);

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_TENSORS_H
