// --graph-count-while-loops: scf.while as counted loops around a branch.

#include "graph/Conversion/Recurrences/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::graph {

#define GEN_PASS_DEF_COUNTWHILELOOPS
#include "graph/Conversion/Recurrences/Passes.h.inc"

namespace {

/// The operands of the block's terminator, in a copy for these arguments.
SmallVector<Value> copyBlock(OpBuilder &builder, Block &block,
                             ValueRange arguments) {
  IRMapping copies;
  copies.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    builder.clone(op, copies);
  return llvm::map_to_vector(block.back().getOperands(), [&](Value value) {
    return copies.lookupOrDefault(value);
  });
}

/// The loops carry the operands of scf.condition: whether to go on, and with
/// what.
void countTrips(scf::WhileOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value zero = arith::ConstantIndexOp::create(builder, 0),
        one = arith::ConstantIndexOp::create(builder, 1);
  auto enterLoop = [&](Value trips, ValueRange state) {
    auto counted = scf::ForOp::create(builder, zero, trips, one, state);
    builder.setInsertionPointToStart(counted.getBody());
    return counted;
  };
  Value numRounds = arith::ConstantIndexOp::create(builder, 63);
  scf::ForOp rounds = enterLoop(
      numRounds, copyBlock(builder, *loop.getBeforeBody(), loop.getInits()));
  Value length = arith::ShLIOp::create(builder, one, rounds.getInductionVar());
  scf::ForOp trips =
      enterLoop(arith::SelectOp::create(builder, rounds.getRegionIterArg(0),
                                        length, zero),
                rounds.getRegionIterArgs());
  ValueRange state = trips.getRegionIterArgs();
  auto branch = scf::IfOp::create(
      builder, state.front(),
      [&](OpBuilder &inside, Location loc) {
        SmallVector<Value> next =
            copyBlock(inside, *loop.getAfterBody(), state.drop_front());
        scf::YieldOp::create(inside, loc,
                             copyBlock(inside, *loop.getBeforeBody(), next));
      },
      [&](OpBuilder &inside, Location loc) {
        scf::YieldOp::create(inside, loc, state);
      });
  scf::YieldOp::create(builder, branch.getResults());
  builder.setInsertionPointAfter(trips);
  scf::YieldOp::create(builder, trips.getResults());
  loop->replaceAllUsesWith(rounds.getResults().drop_front());
  loop.erase();
}

struct CountWhileLoops : impl::CountWhileLoopsBase<CountWhileLoops> {
  void runOnOperation() override {
    bool isChanged = false;
    getOperation().walk([&](scf::WhileOp loop) {
      countTrips(loop);
      isChanged = true;
    });
    if (!isChanged)
      markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace mlir::graph
