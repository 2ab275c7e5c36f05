// Raises linalg's adds and matrix products, whether named or generic.

#include "Raiser.h"

using namespace mlir;
using namespace mlir::graph;

/// Whether NumPy's broadcasting reads the operand as its map does.
static bool isReadAsBroadcast(linalg::LinalgOp op, OpOperand &operand) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  int64_t first = int64_t{map.getNumDims()} - map.getNumResults();
  return first >= 0 &&
         llvm::all_of(llvm::seq(map.getNumResults()), [&](unsigned dim) {
           AffineExpr index = map.getResult(dim);
           return index == getAffineDimExpr(first + dim, op.getContext()) ||
                  (index == 0 && op.getShape(&operand)[dim] == 1);
         });
}

Value graph::raiseLinalgSum(linalg::LinalgOp op, Raiser &raiser) {
  Block &body = *op.getBlock();
  auto sum = body.back().getOperand(0).getDefiningOp<arith::AddFOp>();
  if (!sum || !llvm::hasNItems(body, 2) || op.getNumReductionLoops() ||
      !op.getIndexingMapsArray().back().isIdentity())
    return {};
  SmallVector<Value> addends;
  bool spansResult = false;
  for (Value element : sum->getOperands()) {
    auto argument = dyn_cast<BlockArgument>(element);
    if (!argument || argument.getOwner() != &body)
      return {};
    OpOperand &operand = *op.getMatchingOpOperand(argument);
    if (!isReadAsBroadcast(op, operand))
      return raiser.decline("it reads an operand in another order");
    spansResult |= op.getMatchingIndexingMap(&operand).isIdentity();
    addends.push_back(operand.get());
  }
  if (!spansResult)
    return raiser.decline("neither operand has the result's shape");
  if (!haveOneFloatType(addends))
    return raiser.decline("its tensors are not all of one float type");
  return AddOp::create(raiser, op->getResultTypes(), addends);
}

Value graph::raiseContraction(linalg::LinalgOp op, Raiser &raiser) {
  // Of each tensor: the batch dimensions one by one, then rows and columns.
  Raiser::Groups a, b, c;
  SmallVector<int64_t, 2> aRows, aDepth, bDepth, bColumns, cRows, cColumns;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (unsigned loop : llvm::seq(op.getNumLoops())) {
    AffineExpr index = getAffineDimExpr(loop, op.getContext());
    std::optional<int64_t> inA = maps[0].getResultPosition(index),
                           inB = maps[1].getResultPosition(index),
                           inC = maps[2].getResultPosition(index);
    if (inA && inB && inC) {
      a.push_back({*inA});
      b.push_back({*inB});
      c.push_back({*inC});
    } else if (inA && inB) {
      aDepth.push_back(*inA);
      bDepth.push_back(*inB);
    } else if (inC && (inA || inB)) {
      (inA ? aRows : bColumns).push_back(inA ? *inA : *inB);
      (inA ? cRows : cColumns).push_back(*inC);
    } else {
      return raiser.decline("a loop runs over one tensor alone");
    }
  }
  a.append({aRows, aDepth});
  b.append({bDepth, bColumns});
  c.append({cRows, cColumns});
  Value left =
            raiser.group(raiser.widen(op->getOperand(0), op->getResult(0)), a),
        right =
            raiser.group(raiser.widen(op->getOperand(1), op->getResult(0)), b);
  if (!left || !right)
    return {};
  // Folding turns a transposed operand into a flag.
  Value product = raiser.createOrFold<MatmulOp>(ValueRange{left, right});
  return raiser.ungroup(product, c, op.getShape(op.getDpsInitOperand(0)));
}
