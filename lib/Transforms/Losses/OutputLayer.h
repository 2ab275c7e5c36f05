// Finds the output layer behind a cross-entropy, and that layer's gradients.

#ifndef GRAPH_LIB_TRANSFORMS_LOSSES_OUTPUTLAYER_H
#define GRAPH_LIB_TRANSFORMS_LOSSES_OUTPUTLAYER_H

#include "graph/Dialect/Composites/SoftmaxOps.h"

namespace mlir::graph {

/// Ops that lead from one form of the logits, or of their gradient, to another.
/// Each has one result, with the classes last.
struct LogitsPath {
  SmallVector<Operation *> ops;
  /// The product of their constant factors.
  double scale = 1;
  /// The one among them that drops rows, or puts them back.
  Operation *crop = nullptr;
};

struct LayerGradient {
  /// In the order of linear_cross_entropy's results.
  enum Kind { OfInput, OfWeight, OfBias };

  Kind kind;
  /// A product, or for the bias a sum.
  Operation *op;
  /// From the loss's gradient to `op`.
  LogitsPath path;
  /// Whether a weight's gradient has a column for each class.
  bool hasClassesLast = false;
};

struct OutputLayer {
  CrossEntropyOp loss;
  MatmulOp product;
  /// In half precision, unless the gradients' products are wider.
  Value x, w;
  /// Null without one.
  Value bias;
  /// From the product to the loss.
  LogitsPath path;
  /// Null if there are no gradients.
  CrossEntropyGradOp lossGradient;
  SmallVector<LayerGradient, 3> gradients;
};

/// Nothing, and the reason, unless the ops found are all that read the elements
/// of the logits and of their gradient. The logits' shape may have readers.
std::optional<OutputLayer> findOutputLayer(CrossEntropyOp loss,
                                           StringRef &reason);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_LOSSES_OUTPUTLAYER_H
