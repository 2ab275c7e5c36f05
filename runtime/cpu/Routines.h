// The CPU device's routines.

#ifndef GRAPH_RUNTIME_CPU_ROUTINES_H
#define GRAPH_RUNTIME_CPU_ROUTINES_H

#include "core/Device.h"
#include "core/Problems.h"

#include <oneapi/dnnl/dnnl.hpp>

namespace graph::runtime {

std::unique_ptr<Routine> prepareArgsort(const Descriptor &descriptor);
std::unique_ptr<Routine> prepareAttention(const Descriptor &descriptor,
                                          bool isGradient);
std::unique_ptr<Routine> prepareConvolution(const ConvolutionProblem &problem,
                                            const dnnl::stream &stream);
std::unique_ptr<Routine> prepareGroupedMatmul(const Descriptor &descriptor,
                                              bool isGradient,
                                              const dnnl::stream &stream);
std::unique_ptr<Routine> prepareMatmul(const MatmulProblem &problem,
                                       const dnnl::stream &stream);
std::unique_ptr<Routine> prepareSoftmax(const SoftmaxProblem &problem,
                                        const dnnl::stream &stream);

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CPU_ROUTINES_H
