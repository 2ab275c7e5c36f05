// The routines of seeds, of sorting, and of results that data gives a size.

#include "Models.h"
#include "graph/Dialect/SortingOps.h"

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

struct ArgsortModel : LibraryModel<ArgsortModel, ArgsortOp> {
  std::optional<Routine> chooseRoutine(Operation *, Target target) const {
    if (target != Target::Cpu)
      return std::nullopt;
    return Routine::argsort;
  }
  Attribute getRoutineOptions(Operation *any, Routine, bool) const {
    auto op = cast<ArgsortOp>(any);
    return rt::ArgsortOptionsAttr::get(
        op.getContext(), normalizeAxis(op.getAxis(), op.getType().getRank()),
        op.getDescending());
  }
};

} // namespace

void graph::attachDataModels(MLIRContext &context) {
  using enum Routine;
  ArgsortOp::attachInterface<ArgsortModel>(context);
  MaskedSelectOp::attachInterface<DataModel<MaskedSelectOp, masked_select>>(
      context);
  NextSeedOp::attachInterface<DataModel<NextSeedOp, next_seed>>(context);
  NonZeroOp::attachInterface<DataModel<NonZeroOp, non_zero>>(context);
  UniqueOp::attachInterface<DataModel<UniqueOp, unique>>(context);
}
