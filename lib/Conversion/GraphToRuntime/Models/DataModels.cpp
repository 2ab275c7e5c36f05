// The routines that every target has: seeds, and results that data gives a
// size.

#include "Models.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;
using rt::Routine;

namespace {

template <typename Op, Routine Chosen>
struct DataModel : LibraryModel<DataModel<Op, Chosen>, Op> {
  std::optional<Routine> chooseRoutine(Operation *, Target) const {
    return Chosen;
  }
  Attribute getRoutineOptions(Operation *op, Routine, bool) const {
    if constexpr (Chosen == Routine::unique)
      return rt::UniqueOptionsAttr::get(op->getContext(),
                                        cast<Op>(op).getFirstSeen());
    else
      return rt::NoOptionsAttr::get(op->getContext());
  }
};

} // namespace

void graph::attachDataModels(MLIRContext &context) {
  using enum Routine;
  MaskedSelectOp::attachInterface<DataModel<MaskedSelectOp, masked_select>>(
      context);
  NextSeedOp::attachInterface<DataModel<NextSeedOp, next_seed>>(context);
  NonZeroOp::attachInterface<DataModel<NonZeroOp, non_zero>>(context);
  UniqueOp::attachInterface<DataModel<UniqueOp, unique>>(context);
}
