// Sorts the body of a kernel by the reductions that its values wait for.

#include "Stages.h"

#include "graph/Dialect/Runtime/RuntimeOps.h"

using namespace mlir;
using namespace mlir::graph;

bool Stages::varies(OpOperand &operand) const {
  return llvm::any_of(nest.loops, [&](const Loop &loop) {
    return loop.isReduction &&
           loop.strides[operand.getOperandNumber()].factor != 0;
  });
}

Stages::Stages(linalg::GenericOp kernel, const LoopNest &nest) : nest(nest) {
  Block *body = kernel.getBody();
  auto getPlace = [&](Value value) -> Place {
    if (auto argument = dyn_cast<BlockArgument>(value))
      return {0, argument.getOwner() == body &&
                     varies(*kernel.getMatchingOpOperand(argument))};
    return places.lookup(value.getDefiningOp());
  };
  for (Operation &op : body->without_terminator()) {
    Place place;
    op.walk([&](Operation *inner) {
      for (Value operand : inner->getOperands()) {
        place.stage = std::max(place.stage, getPlace(operand).stage);
        place.varies |= getPlace(operand).varies;
      }
      if (auto index = dyn_cast<linalg::IndexOp>(inner))
        if (std::optional<unsigned> loop = nest.findIndexed(index.getDim()))
          place.varies |= nest.loops[*loop].isReduction;
    });
    bool isCombine = isa<rt::CombineOp>(op);
    if (isCombine || place.varies)
      lastLooping = std::max(lastLooping, place.stage);
    places[&op] = isCombine ? Place{place.stage + 1, false} : place;
  }
  for (OpOperand &output : kernel.getDpsInitsMutable())
    if (varies(output))
      lastLooping = std::max(
          lastLooping,
          getPlace(kernel.getMatchingYieldValue(&output)->get()).stage);
}
