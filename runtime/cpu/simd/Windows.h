// The matrix whose rows are the windows of an image.

#ifndef GRAPH_RUNTIME_CPU_SIMD_WINDOWS_H
#define GRAPH_RUNTIME_CPU_SIMD_WINDOWS_H

#include "core/Problems.h"
#include "cpu/simd/BlockProduct.h"

namespace graph::runtime::GRAPH_ISA {

/// The most pixels that are packed at once.
constexpr int64_t maxPackedPixels = 384 * termsPerLane;

/// As `packPanels`, for a block of that matrix. The image is NHWC.
void packWindows(const ConvolutionProblem &problem, const Element *x,
                 Range pixels, Range columns, float *panels);

} // namespace graph::runtime::GRAPH_ISA

#endif // GRAPH_RUNTIME_CPU_SIMD_WINDOWS_H
