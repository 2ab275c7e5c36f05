// The problems that descriptors state, read for any library.

#ifndef GRAPH_RUNTIME_CORE_PROBLEMS_H
#define GRAPH_RUNTIME_CORE_PROBLEMS_H

#include "core/Descriptor.h"

#include <array>

namespace graph::runtime {

/// Sizes in the order N, C, H, W (or O, I, H, W), whatever the memory order.
using ImageSizes = std::array<int64_t, 4>;
/// One value for the rows and one for the columns.
using Extent = std::array<int64_t, 2>;

GRAPH_API bool isChannelsLast(const Descriptor &descriptor);
GRAPH_API ImageSizes getImageSizes(const TensorType &type, bool channelsLast);

/// The `strides` and `pads` of a convolution or a pooling.
struct GRAPH_API Window {
  explicit Window(const Descriptor &descriptor);

  Extent strides, padsBefore, padsAfter;
};

enum class ConvolutionPass { Forward, BackwardData, BackwardFilter };

/// One pass of y = conv(x, w). A gradient goes by its value's name.
struct GRAPH_API ConvolutionProblem {
  ConvolutionProblem(const Descriptor &descriptor, ConvolutionPass pass);

  struct Tensor {
    ImageSizes sizes;
    /// Its place among the call's buffers; the result is at 2.
    int buffer;
  };

  ConvolutionPass pass;
  Window window;
  bool channelsLast, accumulate;
  int64_t groups;
  /// The operands' type. The result has it too, or f32 for a half type.
  GraphElementType element, resultElement;
  Extent dilations;
  Tensor x, w, y;
};

/// c[batch, m, n] = a[batch, m, k] * b[batch, k, n], where a transposed operand
/// is stored with its last two axes swapped.
struct GRAPH_API MatmulProblem {
  MatmulProblem() = default;
  /// A bias is a third input, which is added to each row.
  explicit MatmulProblem(const Descriptor &descriptor, bool hasBias = false);

  bool transposeA = false, transposeB = false, accumulate = false;
  /// The operands' type. The result has it too, or f32 for a half type.
  GraphElementType element = GraphF32, resultElement = GraphF32;
  int64_t batch = 1, m = 1, n = 1, k = 1;
  /// False if one matrix serves the whole batch.
  bool batchedA = false, batchedB = false;
};

/// The softmax, or its logarithm, along the middle axis of [outer, size,
/// inner].
struct GRAPH_API SoftmaxProblem {
  explicit SoftmaxProblem(const Descriptor &descriptor);

  bool isLog;
  GraphElementType element;
  int64_t outer = 1, size = 1, inner = 1;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_PROBLEMS_H
