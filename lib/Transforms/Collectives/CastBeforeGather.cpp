// --cast-before-gather: gathers a tensor in the narrow type that its users
// want.

#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Transforms/Collectives/Lockstep.h"
#include "graph/Transforms/Collectives/Passes.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::graph {

#define GEN_PASS_DEF_CASTBEFOREGATHER
#include "graph/Transforms/Collectives/Passes.h.inc"

/// Whether the op only picks and arranges the elements of operand 0.
static bool movesElements(Operation *op, const ShardingRule &rule) {
  return op->getNumResults() == 1 && !op->hasTrait<Pointwise>() &&
         rule.linear.size() == 1 && ArrayRef(rule.linear[0]).equals(0U) &&
         llvm::none_of(rule.factors, [](Factor f) { return f.isSummed; });
}

namespace {

/// What a gathered tensor flows to.
struct GatheredUses {
  llvm::SetVector<Value> values;
  SmallVector<CastOp> casts;
  /// A use that is not a cast.
  Operation *other = nullptr;
};

class CastMover {
public:
  explicit CastMover(ModuleOp module) : users(symbols, module) {}

  void visit(AllGatherOp gather, const Remarks &remarks);
  void updateSignatures();

private:
  /// The parameter that the use is bound to, if its type is free to change.
  BlockArgument getParameter(OpOperand &use);
  GatheredUses follow(Value gathered);
  void narrow(AllGatherOp gather, const GatheredUses &flow, Type element);

  SymbolTableCollection symbols;
  SymbolUserMap users;
  /// For each function, how many leading parameters all its users bind.
  DenseMap<Operation *, unsigned> bound;
  llvm::SetVector<Operation *> changed;
};

struct CastBeforeGather : impl::CastBeforeGatherBase<CastBeforeGather> {
  void runOnUnlinked() override {
    ModuleOp module = getOperation();
    if (!hasCollectives(module))
      return markAllAnalysesPreserved();
    Replication replication(module);
    std::vector<std::pair<AllGatherOp, Remarks>> gathers;
    Lockstep(module, replication)
        .forEachBlock(getArgument(), [&](Block &block, const Remarks &remarks) {
          for (auto gather : block.getOps<AllGatherOp>())
            if (isPlainCollective(gather))
              gathers.emplace_back(gather, remarks);
        });
    // Going backwards takes a cast through several gathers in a row.
    CastMover mover(module);
    for (auto &[gather, remarks] : llvm::reverse(gathers))
      mover.visit(gather, remarks);
    mover.updateSignatures();
  }
};

} // namespace

BlockArgument CastMover::getParameter(OpOperand &use) {
  FunctionOpInterface callee = findCallee(use.getOwner(), symbols);
  if (!callee || callee.isExternal() || callee.isPublic())
    return {};
  auto [count, isNew] = bound.try_emplace(callee, callee.getNumArguments());
  if (isNew)
    for (Operation *user : users.getUsers(callee))
      count->second = std::min(
          count->second,
          findCallee(user, symbols) == callee ? user->getNumOperands() : 0);
  unsigned index = use.getOperandNumber();
  return index < count->second ? callee.getArgument(index) : BlockArgument();
}

GatheredUses CastMover::follow(Value gathered) {
  GatheredUses flow;
  flow.values.insert(gathered);
  for (size_t next = 0; next < flow.values.size(); ++next) {
    for (OpOperand &use : flow.values[next].getUses()) {
      Operation *user = use.getOwner();
      if (auto cast = dyn_cast<CastOp>(user)) {
        flow.casts.push_back(cast);
      } else if (BlockArgument parameter = getParameter(use)) {
        flow.values.insert(parameter);
      } else if (auto sharded = dyn_cast<ShardingOpInterface>(user)) {
        ShardingRule rule(user->getOperandTypes(), user->getResultTypes());
        sharded.getShardingRule(rule);
        if (use.getOperandNumber() == 0 && movesElements(user, rule))
          flow.values.insert(user->getResult(0));
        else if (!llvm::is_contained(rule.unread, use.getOperandNumber()))
          flow.other = user;
      } else {
        flow.other = user;
      }
    }
  }
  return flow;
}

void CastMover::narrow(AllGatherOp gather, const GatheredUses &flow,
                       Type element) {
  auto castOperand = [&](OpOperand &use) {
    OpBuilder builder(use.getOwner());
    use.set(
        CastOp::create(builder, use.getOwner()->getLoc(), use.get(), element));
  };
  castOperand(gather.getXMutable());
  for (Value value : flow.values) {
    value.setType(getTensorType(value).clone(element));
    auto parameter = dyn_cast<BlockArgument>(value);
    if (!parameter)
      continue;
    Operation *function = parameter.getOwner()->getParentOp();
    changed.insert(function);
    for (Operation *user : users.getUsers(function))
      if (OpOperand &use = user->getOpOperand(parameter.getArgNumber());
          !flow.values.contains(use.get()))
        castOperand(use);
  }
  for (CastOp cast : flow.casts) {
    // It stays if it also tells more or less of the shape.
    if (cast.getType() != cast.getX().getType())
      continue;
    cast.replaceAllUsesWith(cast.getX());
    cast.erase();
  }
}

void CastMover::visit(AllGatherOp gather, const Remarks &remarks) {
  GatheredUses flow = follow(gather);
  auto isNarrowing = [&](CastOp cast) {
    return countBytes(cast.getType().clone({1})) <
           countBytes(gather.getType().clone({1}));
  };
  if (llvm::none_of(flow.casts, isNarrowing))
    return;
  if (flow.other)
    return remarks.declined(gather.getLoc(), "Cast",
                            "'" + flow.other->getName().getStringRef() +
                                "' takes the tensor as it is");
  Type element = flow.casts.front().getType().getElementType();
  if (llvm::any_of(flow.casts, [&](CastOp cast) {
        return cast.getType().getElementType() != element;
      }))
    return remarks.declined(gather.getLoc(), "Cast",
                            "its users cast it to different types");
  int64_t before = gather.getBytesMoved().value_or(0);
  narrow(gather, flow, element);
  remarks.saved(gather.getLoc(), "Cast",
                "the shard is cast before it is gathered",
                before - gather.getBytesMoved().value_or(0));
}

void CastMover::updateSignatures() {
  for (Operation *op : changed) {
    auto function = cast<FunctionOpInterface>(op);
    function.setType(function.cloneTypeWith(function.front().getArgumentTypes(),
                                            function.getResultTypes()));
  }
}

} // namespace mlir::graph
