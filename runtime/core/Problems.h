// The problems that descriptors state, read for any library.

#ifndef GRAPH_RUNTIME_CORE_PROBLEMS_H
#define GRAPH_RUNTIME_CORE_PROBLEMS_H

#include "core/Descriptor.h"

#include <algorithm>
#include <array>
#include <span>

namespace graph::runtime {

/// A tensor's sizes in the order N, C, [D,] H, W (or O, I, [D,] H, W), whatever
/// the memory order; or one value for each of its sides, [D,] H and W.
using Numbers = std::vector<int64_t>;
/// The same two, for code that takes no volumes.
using ImageSizes = std::array<int64_t, 4>;
using Extent = std::array<int64_t, 2>;

GRAPH_API bool isChannelsLast(const Descriptor &descriptor);
/// 2 for the formats of images, and 3 for those of volumes.
GRAPH_API size_t countSides(const Descriptor &descriptor);
/// Of a tensor in the descriptor's format.
GRAPH_API Numbers getSizes(const Descriptor &descriptor,
                           const TensorType &type);

inline bool areAll(std::span<const int64_t> numbers, int64_t value) {
  return std::ranges::all_of(numbers, [&](int64_t n) { return n == value; });
}

/// The `strides` and `pads` of a convolution or a pooling.
struct GRAPH_API Window {
  explicit Window(const Descriptor &descriptor);

  Numbers strides, padsBefore, padsAfter;
};

enum class ConvolutionPass { Forward, BackwardData, BackwardFilter };

/// One pass of y = conv(x, w). A gradient goes by its value's name.
struct GRAPH_API ConvolutionProblem {
  ConvolutionProblem(const Descriptor &descriptor, ConvolutionPass pass);

  struct Tensor {
    Numbers sizes;
    /// Its place among the call's buffers; the result is at 2.
    int buffer;

    /// Of an image.
    ImageSizes getImageSizes() const {
      return {sizes[0], sizes[1], sizes[2], sizes[3]};
    }
  };

  size_t countSides() const { return dilations.size(); }
  /// Whether each window is one element of x.
  bool isPointwise() const {
    return areAll(std::span(w.sizes).subspan(2), 1) &&
           areAll(window.padsBefore, 0) && areAll(window.padsAfter, 0);
  }

  ConvolutionPass pass;
  Window window;
  bool channelsLast, accumulate;
  int64_t groups;
  /// The operands' type. The result has it too, or f32 for a half type.
  GraphElementType element, resultElement;
  Numbers dilations;
  Tensor x, w, y;
};

/// c[batch, m, n] = a[batch, m, k] * b[batch, k, n], where a transposed operand
/// is stored with its last two axes swapped.
struct GRAPH_API MatmulProblem {
  MatmulProblem() = default;
  explicit MatmulProblem(const Descriptor &descriptor);

  /// The result's place among the call's buffers.
  int getResultBuffer() const { return hasBias ? 3 : 2; }

  /// A bias is a third input, which is added to each row.
  bool hasBias = false;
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
