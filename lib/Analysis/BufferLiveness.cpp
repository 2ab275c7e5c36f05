// When each tensor or buffer of a function is last used.

#include "graph/Analysis/BufferLiveness.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;

Value graph::getViewed(Operation *op) {
  if (isa<tensor::ReshapeOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp,
          tensor::CastOp, memref::ReinterpretCastOp, memref::SubViewOp>(op))
    return op->getOperand(0);
  return {};
}

static bool isControlFlow(Operation &op) {
  return isa<scf::IfOp, scf::ForOp>(op);
}

graph::Liveness::Liveness(func::FuncOp function) { visit(function.front()); }

void graph::Liveness::recordUse(Value value, Operation *user,
                                int64_t position) {
  Value root = getRoot(value);
  Operation *outermostLoop = nullptr;
  for (Block *home = root.getParentBlock(); user->getBlock() != home;) {
    user = user->getParentOp();
    if (isa<scf::ForOp>(user))
      outermostLoop = user;
  }
  if (outermostLoop)
    usedInLoop[outermostLoop].push_back(root);
  lastUses[root] = {position, user};
}

void graph::Liveness::visit(Block &block) {
  auto isBuffer = [](Value value) {
    return isa<TensorType, BaseMemRefType>(value.getType());
  };
  for (Operation &op : block) {
    int64_t start = clock++;
    if (Value viewed = getViewed(&op)) {
      Value root = getRoot(viewed);
      roots[op.getResult(0)] = root;
    } else {
      for (Value operand : op.getOperands())
        if (isBuffer(operand))
          recordUse(operand, &op, start);
    }

    if (isControlFlow(op)) {
      for (Region &region : op.getRegions())
        for (Block &body : region)
          visit(body);
      int64_t end = clock++;
      for (Value root : std::exchange(usedInLoop[&op], {}))
        lastUses[root].position = end;
    } else {
      // A kernel's body reads tensors from outside.
      for (Region &region : op.getRegions())
        region.walk([&](Operation *inner) {
          for (Value operand : inner->getOperands())
            if (isBuffer(operand) &&
                !op.isAncestor(operand.getParentBlock()->getParentOp()))
              recordUse(operand, &op, start);
        });
    }
    starts[&op] = start;
  }
}
