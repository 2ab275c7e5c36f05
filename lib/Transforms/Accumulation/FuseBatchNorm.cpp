// --graph-fuse-batch-norm: folds a residual add and a ReLU into batch norm.

#include "FuseBatchNorm.h"

#include "graph/Analysis/BlockSchedule.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Accumulation/Passes.h"
#include "graph/Transforms/EachFunction.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

#define GEN_PASS_DEF_FUSEBATCHNORM
#include "graph/Transforms/Accumulation/Passes.h.inc"

namespace {

/// Marks count operands and results, so they would not fit the fused op.
bool hasMark(Operation *op) {
  return op && llvm::any_of(op->getDiscardableAttrs(), [](NamedAttribute mark) {
           return isa_and_nonnull<GraphDialect>(mark.getNameDialect());
         });
}

/// Fuses within one block.
class BatchNormFuser {
public:
  BatchNormFuser(Block &block, SymbolicShapes &shapes, const Remarks &remarks)
      : schedule(block), shapes(shapes), remarks(remarks) {}

  void fuseForward(ReluOp relu);
  void fuseBackward(ReluGradOp mask);

private:
  std::optional<StringRef> tryForward(ReluOp relu, Operation *add,
                                      BatchNormOp norm, Value z);
  std::optional<StringRef> tryBackward(ReluGradOp mask, BatchNormGradOp grad);
  void replaceResults(Operation *norm, Operation *fused);

  BlockSchedule schedule;
  SymbolicShapes &shapes;
  const Remarks &remarks;
};

void BatchNormFuser::replaceResults(Operation *norm, Operation *fused) {
  schedule.notifyInserted(fused);
  fused->setDiscardableAttrs(norm->getRawDictionaryAttrs());
  for (auto [from, to] : llvm::zip(norm->getResults(), fused->getResults())) {
    shapes.notifyCreated(to, from);
    schedule.replaceAllUses(from, to);
  }
  schedule.erase(norm);
}

std::optional<StringRef> BatchNormFuser::tryForward(ReluOp relu, Operation *add,
                                                    BatchNormOp norm, Value z) {
  Value y = norm.getY();
  if (!y.hasOneUse() || (add && !add->hasOneUse()))
    return "another op reads the value before the ReLU";
  if (y.getType() != relu.getType() || (z && !shapes.areEqual(y, z)))
    return "the shapes are not known to be equal";
  if (hasMark(relu) || hasMark(add) || hasMark(norm))
    return "one of the ops carries a mark";
  if (z && failed(schedule.orderAfter(norm, schedule.getProducer(z),
                                      BlockSchedule::Prefer::Sinking)))
    return "the addend cannot be computed before the batch norm";

  OpBuilder builder(norm);
  SmallVector<Value> operands(norm->getOperands());
  SmallVector<Location> locations{norm.getLoc()};
  if (add) {
    operands.push_back(z);
    locations.push_back(add->getLoc());
  }
  locations.push_back(relu.getLoc());
  auto fused = BatchNormWithAddAndActivationOp::create(
      builder, builder.getFusedLoc(locations), norm.getResultTypes(), operands);
  fused.setEpsilonAttr(norm.getEpsilonAttr());
  fused.setMomentumAttr(norm.getMomentumAttr());
  fused.setFormatAttr(norm.getFormatAttr());
  remarks.saved(norm.getLoc(), "Forward",
                add ? "batch norm, add and ReLU are one op"
                    : "batch norm and ReLU are one op",
                countBytes(y.getType()) * (add ? 2 : 1));
  replaceResults(norm, fused);
  schedule.replaceAllUses(relu, fused.getY());
  schedule.erase(relu);
  if (add)
    schedule.erase(add);
  return std::nullopt;
}

void BatchNormFuser::fuseForward(ReluOp relu) {
  Operation *input = schedule.getProducer(relu.getX());
  bool isAdd = input && input->hasTrait<Sum>() && input->getNumOperands() == 2;
  SmallVector<std::pair<BatchNormOp, Value>, 2> choices;
  auto consider = [&](Value y, Value z) {
    auto norm = dyn_cast_or_null<BatchNormOp>(schedule.getProducer(y));
    if (norm && norm.getY() == y)
      choices.emplace_back(norm, z);
  };
  if (isAdd) {
    consider(input->getOperand(0), input->getOperand(1));
    consider(input->getOperand(1), input->getOperand(0));
  } else {
    consider(relu.getX(), nullptr);
  }
  // The later of two batch norms already has its addend.
  if (choices.size() == 2 &&
      schedule.isBefore(choices[0].first, choices[1].first))
    std::swap(choices[0], choices[1]);

  std::optional<StringRef> obstacle;
  for (auto [norm, z] : choices)
    if (!(obstacle = tryForward(relu, isAdd ? input : nullptr, norm, z)))
      return;
  if (obstacle)
    remarks.declined(relu.getLoc(), "Forward", *obstacle);
}

std::optional<StringRef> BatchNormFuser::tryBackward(ReluGradOp mask,
                                                     BatchNormGradOp grad) {
  if (!shapes.areEqual(mask.getDy(), mask.getY()) ||
      mask.getDy().getType() != mask.getType())
    return "the shapes are not known to be equal";
  if (hasMark(mask) || hasMark(grad))
    return "one of the ops carries a mark";
  // The fused op takes the mask's place, in front of all that read dz.
  SmallVector<Value> operands(grad->getOperands());
  operands.front() = mask.getDy();
  operands.push_back(mask.getY());
  auto producers = llvm::map_to_vector(
      operands, [&](Value value) { return schedule.getProducer(value); });
  if (failed(
          schedule.orderAfter(mask, producers, BlockSchedule::Prefer::Sinking)))
    return "the batch norm's operands cannot be computed before the mask";

  OpBuilder builder(mask);
  SmallVector<Type> types(grad.getResultTypes());
  types.push_back(mask.getType());
  auto fused = BatchNormGradWithAddAndActivationOp::create(
      builder, builder.getFusedLoc({mask.getLoc(), grad.getLoc()}), types,
      operands);
  fused.setFormatAttr(grad.getFormatAttr());
  remarks.saved(grad.getLoc(), "Backward",
                "the gradients of ReLU and batch norm are one op",
                mask->hasOneUse() ? countBytes(mask.getType()) : 0);
  replaceResults(grad, fused);
  shapes.notifyCreated(fused.getDz(), mask);
  schedule.replaceAllUses(mask, fused.getDz());
  schedule.erase(mask);
  return std::nullopt;
}

void BatchNormFuser::fuseBackward(ReluGradOp mask) {
  SmallVector<Operation *> grads;
  for (OpOperand &use : mask->getUses())
    if (isa<BatchNormGradOp>(use.getOwner()) && use.getOperandNumber() == 0 &&
        use.getOwner()->getBlock() == mask->getBlock())
      grads.push_back(use.getOwner());
  llvm::sort(grads, [&](Operation *a, Operation *b) {
    return schedule.isBefore(a, b);
  });

  // With a downsampling shortcut there are two. The second goes on to read dz.
  std::optional<StringRef> obstacle;
  for (Operation *grad : grads)
    if (!(obstacle = tryBackward(mask, cast<BatchNormGradOp>(grad))))
      return;
  if (obstacle)
    remarks.declined(mask.getLoc(), "Backward", *obstacle);
}

struct FuseBatchNorm : impl::FuseBatchNormBase<FuseBatchNorm> {
  void runOnUnlinked() override {
    rewriteEach(listFunctions(getOperation()), getArgument(),
                [](FunctionOpInterface function, const Remarks &remarks) {
                  fuseBatchNorms(function, remarks);
                });
  }
};

} // namespace

void fuseBatchNorms(FunctionOpInterface function) {
  fuseBatchNorms(function, Remarks(FuseBatchNorm::getArgumentName(), function));
}

void fuseBatchNorms(FunctionOpInterface function, const Remarks &callers) {
  Remarks remarks = callers.forPass(FuseBatchNorm::getArgumentName());
  auto ops = listInProgramOrder(function);
  if (!ops)
    return remarks.declinedUnordered(function.getLoc());
  llvm::MapVector<Block *, SmallVector<Operation *>> activations;
  DenseSet<Block *> blocksWithNorms;
  for (Operation *op : *ops) {
    if (isa<ReluOp, ReluGradOp>(op))
      activations[op->getBlock()].push_back(op);
    else if (isa<BatchNormOp, BatchNormGradOp>(op))
      blocksWithNorms.insert(op->getBlock());
  }
  if (blocksWithNorms.empty())
    return;

  SymbolicShapes shapes(*ops);
  for (auto &[block, candidates] : activations) {
    if (!blocksWithNorms.contains(block))
      continue;
    BatchNormFuser fuser(*block, shapes, remarks);
    for (Operation *op : candidates) {
      if (auto relu = dyn_cast<ReluOp>(op))
        fuser.fuseForward(relu);
      else
        fuser.fuseBackward(cast<ReluGradOp>(op));
    }
  }
}

} // namespace mlir::graph
