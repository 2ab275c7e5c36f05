// Runs the host's part of each op as early as its operands allow, so that the
// host stays ahead of the device.

#include "graph/Conversion/GraphToLinalg/Shapes/Phases.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;

static bool isHostWork(Operation &op) {
  if (isa<rt::CheckOp, rt::InitOp, tensor::DimOp>(op))
    return true;
  // A read at a computed position may rely on a check of that position.
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return read.getTensor().getType().hasStaticShape() &&
           llvm::all_of(read.getIndices(), [](Value index) {
             return index.getDefiningOp<arith::ConstantOp>() != nullptr;
           });
  return isa_and_nonnull<arith::ArithDialect>(op.getDialect()) &&
         llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>);
}

static void hoist(Block &block) {
  if (llvm::none_of(block, isHostWork))
    return;
  // Stage i is launch i and the work that waits for it; stage 0 has no launch.
  SmallVector<Operation *> stageEnds{nullptr};
  DenseMap<Operation *, size_t> stages;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!isHostWork(op)) {
      stages[&op] = stageEnds.size();
      stageEnds.push_back(&op);
      continue;
    }
    size_t stage = 0;
    for (Value operand : op.getOperands())
      stage = std::max(stage, stages.lookup(operand.getDefiningOp()));
    stages[&op] = stage;
    if (Operation *last = std::exchange(stageEnds[stage], &op))
      op.moveAfter(last);
    else if (&op != &block.front())
      op.moveBefore(&block.front());
  }
}

void graph::hoistPhases(Operation *root) {
  root->walk([](Block *block) {
    Operation *owner = block->getParentOp();
    if (isa<func::FuncOp, scf::IfOp, scf::ForOp>(owner) &&
        !owner->getParentOfType<DestinationStyleOpInterface>())
      hoist(*block);
  });
}
