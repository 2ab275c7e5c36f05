// The sums that a pass must not take apart.

#ifndef GRAPH_LIB_TRANSFORMS_ACCUMULATION_ROUNDEDONCE_H
#define GRAPH_LIB_TRANSFORMS_ACCUMULATION_ROUNDEDONCE_H

#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph {

/// A sum of several terms in a half type is taken in f32. A running sum in its
/// place would be rounded after each term, and lose the small ones.
inline bool isRoundedOnce(Operation *sum) {
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(sum->getResult(0)));
  return sum->getNumOperands() > 2 && type && type.getWidth() < 32;
}

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_ACCUMULATION_ROUNDEDONCE_H
