// A linalg.generic on buffers as loops and strides.

#include "graph/Codegen/Kernels/LoopNest.h"

using namespace mlir;
using namespace mlir::graph;

static bool isLinear(AffineMap map) {
  return llvm::none_of(map.getResults(), [](AffineExpr index) {
    return !index.isPureAffine() ||
           index
               .walk([](AffineExpr part) {
                 bool divides = isa<AffineBinaryOpExpr>(part) &&
                                part.getKind() != AffineExprKind::Add &&
                                part.getKind() != AffineExprKind::Mul;
                 return divides ? WalkResult::interrupt()
                                : WalkResult::advance();
               })
               .wasInterrupted();
  });
}

/// The value of a linear expression with one dimension 1 and the others 0.
static int64_t evaluate(AffineExpr index, std::optional<unsigned> dim) {
  if (auto constant = dyn_cast<AffineConstantExpr>(index))
    return constant.getValue();
  if (auto variable = dyn_cast<AffineDimExpr>(index))
    return variable.getPosition() == dim;
  auto binary = cast<AffineBinaryOpExpr>(index);
  int64_t lhs = evaluate(binary.getLHS(), dim),
          rhs = evaluate(binary.getRHS(), dim);
  return binary.getKind() == AffineExprKind::Add ? lhs + rhs : lhs * rhs;
}

static bool canMerge(const Loop &outer, const Loop &inner) {
  return outer.isReduction == inner.isReduction && !outer.indexedDim &&
         !inner.indexedDim &&
         llvm::equal(outer.strides, inner.strides,
                     [&](const Product &a, const Product &b) {
                       return a == b * inner.extent;
                     });
}

/// Each loop's extent, static if any operand knows it.
static Extents getLoopExtents(linalg::GenericOp kernel,
                              const Buffers &buffers) {
  SmallVector<std::optional<Extent>> found(kernel.getNumLoops());
  for (OpOperand &operand : kernel->getOpOperands())
    for (auto [dim, index] :
         llvm::enumerate(kernel.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(index)) {
        std::optional<Extent> &extent = found[loop.getPosition()];
        if (!extent || !extent->isStatic())
          extent = buffers.at(operand.get()).sizes[dim];
      }
  return llvm::map_to_vector<4>(
      found, [](std::optional<Extent> extent) { return *extent; });
}

/// Appends an operand's stride to each loop, and returns its first element.
static FailureOr<Product> addStrides(AffineMap map, Buffer buffer,
                                     MutableArrayRef<Loop> loops,
                                     ArrayRef<Extent> extents) {
  // In the loops' own terms, equal strides can be recognized.
  for (auto [index, size, pitch] :
       llvm::zip_equal(map.getResults(), buffer.sizes, buffer.pitches))
    if (auto loop = dyn_cast<AffineDimExpr>(index); loop && size == pitch)
      pitch = extents[loop.getPosition()];

  bool isProduct = true;
  auto sum = [&](function_ref<int64_t(AffineExpr)> getCoefficient) {
    Product total(0);
    for (auto [dim, index] : llvm::enumerate(map.getResults())) {
      Product term = buffer.getStride(dim) * Extent(getCoefficient(index));
      isProduct &= !total.factor || !term.factor ||
                   (total.isStatic() && term.isStatic());
      total.factor += term.factor;
      total.values.append(term.values);
    }
    return total;
  };
  for (auto [dim, loop] : llvm::enumerate(loops))
    loop.strides.push_back(sum([&](AffineExpr index) {
      return evaluate(index, dim) - evaluate(index, std::nullopt);
    }));
  Product offset =
      sum([](AffineExpr index) { return evaluate(index, std::nullopt); });
  if (!isProduct)
    return failure();
  return offset;
}

FailureOr<LoopNest> LoopNest::get(linalg::GenericOp kernel,
                                  const Buffers &buffers) {
  if (!kernel.hasPureBufferSemantics() ||
      !llvm::all_of(kernel.getIndexingMapsArray(), isLinear))
    return kernel.emitOpError(
        "needs buffers and linear indexing maps to become a kernel");
  Extents extents = getLoopExtents(kernel, buffers);
  SmallVector<Loop> loops;
  for (auto [extent, iterator] :
       llvm::zip_equal(extents, kernel.getIteratorTypesArray()))
    loops.push_back({extent, iterator == utils::IteratorType::reduction});
  kernel.walk([&](linalg::IndexOp index) {
    loops[index.getDim()].indexedDim = index.getDim();
  });

  LoopNest nest;
  for (OpOperand &operand : kernel->getOpOperands()) {
    AffineMap map = kernel.getMatchingIndexingMap(&operand);
    FailureOr<Product> offset =
        addStrides(map, buffers.lookup(operand.get()), loops, extents);
    if (failed(offset))
      return kernel.emitOpError(
          "has an indexing map that a kernel cannot follow on dynamic sizes");
    nest.offsets.push_back(*offset);
  }
  for (Loop &loop : loops) {
    if (loop.extent == Extent(1))
      continue;
    if (!nest.loops.empty() && canMerge(nest.loops.back(), loop))
      loop.extent = loop.extent * nest.loops.pop_back_val().extent;
    nest.loops.push_back(std::move(loop));
  }
  return nest;
}
