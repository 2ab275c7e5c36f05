// --raise-to-graph: enters the dialect from linalg and tosa.

#include "Raiser.h"
#include "graph/Conversion/UpstreamToGraph/Passes.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"

namespace mlir::graph {
#define GEN_PASS_DEF_RAISETOGRAPH
#include "graph/Conversion/UpstreamToGraph/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

static bool sumsProducts(linalg::LinalgOp op) {
  return op.getNumDpsInputs() == 2 && op.getNumReductionLoops() > 0 &&
         linalg::detail::isContractionBody(
             *op.getBlock(), [](Operation *product, Operation *sum) {
               return isa<arith::MulFOp, arith::MulIOp>(product) &&
                      isa<arith::AddFOp, arith::AddIOp>(sum);
             });
}

static Value raiseLinalg(linalg::LinalgOp op, Raiser &raiser) {
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1)
    return {};
  if (!sumsProducts(op))
    return raiseLinalgSum(op, raiser);
  bool isContraction =
      llvm::all_of(op.getIndexingMapsArray(),
                   [](AffineMap map) { return map.isProjectedPermutation(); });
  bool widens = isContraction && isWideningProduct(op);
  if (!widens && !haveOneFloatType(op->getOperands()))
    return raiser.decline("its tensors are not all of one float type");
  // A product that is widened only after it is rounded has one cast.
  Block &body = *op.getBlock();
  if (!llvm::hasNItems(body, widens ? 5 : 3) ||
      (widens && !llvm::hasNItems(body.getOps<arith::ExtFOp>(), 2)))
    return raiser.decline("its body does more than multiply and add");
  Value product = isContraction ? raiseContraction(op, raiser)
                                : raiseConvolution(op, raiser);
  return product ? raiser.addUnlessZero(product, op.getDpsInits().front())
                 : product;
}

static void raiseFunction(FunctionOpInterface function,
                          const Remarks &remarks) {
  function.walk([&](Operation *op) {
    Raiser raiser(op);
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    Value raised =
        structured ? raiseLinalg(structured, raiser) : raiseTosa(op, raiser);
    StringRef name = op->getName().getStringRef();
    if (!raised) {
      if (!raiser.getReason().empty())
        remarks.declined(op->getLoc(), "Raise",
                         name + " stays, because " + raiser.getReason());
      return;
    }
    remarks.saved(op->getLoc(), "Raise", name + " enters the dialect", 0);
    Value result = op->getResult(0);
    if (raised.getType() != result.getType())
      raised = tensor::CastOp::create(raiser, result.getType(), raised);
    result.replaceAllUsesWith(raised);
    op->erase();
  });
  // Fills, pads and reversals that fed only the raised ops.
  eraseDeadOps(function);
}

namespace {

struct RaiseToGraph : graph::impl::RaiseToGraphBase<RaiseToGraph> {
  void runOnOperation() override {
    rewriteEach(listFunctions(getOperation()), getArgument(), raiseFunction);
  }
};

} // namespace
