// What the shape rules of ops work with.

#include "ShapeRules.h"

#include "graph/Dialect/TypeInference.h"

using namespace mlir;
using namespace mlir::graph;

SymbolicType ShapeRules::getType(Value tensor) {
  return {shapes.getShape(tensor), getTensorType(tensor).getElementType()};
}

void ShapeRules::requireEqual(Size a, Size b, StringRef complaint,
                              Evidence evidence) {
  if (a != b)
    requirements.push_back({{a - b}, {}, complaint, llvm::to_vector(evidence)});
}

void ShapeRules::requireNonNegative(Size size, StringRef complaint,
                                    Evidence evidence) {
  if (!size.isNonNegative())
    requirements.push_back({{}, size, complaint, llvm::to_vector(evidence)});
}

void ShapeRules::requireSame(const SymbolicType &a, const SymbolicType &b,
                             StringRef complaint) {
  for (auto [x, y] : llvm::zip_equal(a.shape, b.shape))
    requireEqual(x, y, complaint, {a, b});
}

void ShapeRules::requireBroadcast(Size from, Size to, Evidence evidence) {
  if (from != to && from != 1)
    requirements.push_back({{from - to, from - 1},
                            {},
                            "cannot broadcast",
                            llvm::to_vector(evidence)});
}

SymbolicShape ShapeRules::broadcastShapes(ArrayRef<Size> a, ArrayRef<Size> b,
                                          Evidence evidence) {
  if (a.size() < b.size())
    std::swap(a, b);
  SymbolicShape both(a);
  for (auto [x, y] : llvm::zip(llvm::reverse(both), llvm::reverse(b))) {
    if (x != y && x != 1 && y != 1)
      requirements.push_back({{x - y, x - 1, y - 1},
                              {},
                              "cannot broadcast",
                              llvm::to_vector(evidence)});
    x = broadcast(x, y);
  }
  return both;
}

SymbolicShape ShapeRules::broadcastAll(ValueRange tensors) {
  SymbolicType all = getType(tensors.front());
  for (Value tensor : tensors.drop_front()) {
    SymbolicType next = getType(tensor);
    all.shape = broadcastShapes(all.shape, next.shape, {all, next});
  }
  return all.shape;
}

SymbolicType ShapeRules::getListedType(Operation *op, Value sizes) {
  SymbolicType type{shapes.getElements(sizes),
                    getTensorType(op->getResult(0)).getElementType()};
  for (Size size : type.shape)
    requireNonNegative(size, "is given a negative size", type);
  return type;
}
