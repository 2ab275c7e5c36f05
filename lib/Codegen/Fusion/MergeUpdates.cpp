// Computes the new values of a parameter and its state in one kernel.
//
// A member is a kernel that serves only other members and in-place results. So
// no other op waits for one, and a cluster of them can be computed last.
// Dimensions of size 1 are ignored throughout, since moving one is only a view.

#include "MergeUpdates.h"

#include "graph/Analysis/InPlaceResults.h"
#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Transforms/DeadOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

constexpr size_t maxClusterKernels = 256, maxClusterOperands = 32;

/// A loop for each dimension of a tensor whose size is not 1.
using LoopOrder = SmallVector<unsigned, 4>;

static SmallVector<int64_t> squeezeShape(Value tensor) {
  return llvm::filter_to_vector(cast<ShapedType>(tensor.getType()).getShape(),
                                [](int64_t size) { return size != 1; });
}

static bool isSqueezingView(Operation *op) {
  Value viewed = op ? getViewed(op) : Value();
  return viewed && squeezeShape(viewed) == squeezeShape(op->getResult(0));
}

static Value skipSqueezingViews(Value tensor) {
  while (isSqueezingView(tensor.getDefiningOp()))
    tensor = getViewed(tensor.getDefiningOp());
  return tensor;
}

/// Nothing unless the kernel meets each element of the operand just once.
static std::optional<LoopOrder> findLoopOrder(OpOperand &operand) {
  auto kernel = cast<GenericOp>(operand.getOwner());
  AffineMap map = kernel.getMatchingIndexingMap(&operand);
  if (kernel.isScalar(&operand) ||
      !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return std::nullopt;
  LoopOrder order;
  for (auto [index, size] :
       llvm::zip_equal(map.getResults(), kernel.getShape(&operand))) {
    if (size == 1)
      continue;
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (!loop)
      return std::nullopt;
    order.push_back(loop.getPosition());
  }
  auto moving = llvm::count_if(kernel.getStaticLoopRanges(),
                               [](int64_t size) { return size != 1; });
  return std::ssize(order) == moving ? std::optional(order) : std::nullopt;
}

static bool isStaticElementwise(GenericOp kernel) {
  return kernel.getNumResults() == 1 && !kernel.getInputs().empty() &&
         !kernel.hasDynamicShape() && kernel.getNumReductionLoops() == 0 &&
         kernel.getOutputs()[0].getDefiningOp<tensor::EmptyOp>() &&
         kernel.getRegionOutputArgs()[0].use_empty() &&
         findLoopOrder(*kernel.getDpsInitOperand(0)) &&
         llvm::none_of(*kernel.getBody(), [](Operation &op) {
           return op.getNumRegions() > 0 || !isMemoryEffectFree(&op) ||
                  isa<linalg::IndexOp>(op);
         });
}

namespace {

/// Members that will share their loops.
struct Cluster {
  /// For each of a member's own loops, one of the cluster's or the constant 0.
  llvm::MapVector<Operation *, SmallVector<AffineExpr, 4>> loops;
  SmallVector<int64_t> sizes;
  bool isConsistent = true;
};

class UpdateMerger {
public:
  UpdateMerger(func::FuncOp function, const InPlaceResults &inPlace);

  /// Returns whether it has left dead ops.
  bool run();

private:
  bool servesUpdates(OpOperand &use) const;
  void addMember(Operation *kernel) {
    members[kernel] = lastToFirst.size();
    lastToFirst.push_back(kernel);
  }
  void consider(GenericOp kernel);
  /// What stands for the tensor when members are linked, or null. An argument
  /// and its new value are one.
  Value getLink(OpOperand &operand) const;
  Cluster gather(GenericOp first);
  bool merge(Cluster &cluster);

  Block &body;
  DenseSet<Value> arguments, accumulators;
  /// The uses that lead, through views, to an in-place result alone.
  DenseSet<OpOperand *> exits;
  /// The operands of the return that each kernel's result goes to.
  DenseMap<Value, SmallVector<OpOperand *, 1>> returned;
  DenseMap<Value, Value> oldValues;
  /// They are numbered from the last to the first.
  DenseMap<Operation *, size_t> members;
  SmallVector<Operation *> lastToFirst;
  DenseSet<Operation *> views;
  DenseMap<Value, SmallVector<OpOperand *>> linked;
};

} // namespace

UpdateMerger::UpdateMerger(func::FuncOp function, const InPlaceResults &inPlace)
    : body(function.front()) {
  function.walk(
      [&](rt::CallOp call) { accumulators.insert_range(call.getOutputs()); });
  for (auto [number, argument] : inPlace) {
    arguments.insert(argument);
    OpOperand *exit = &body.back().getOpOperand(number), *use = exit;
    Value root = skipViews(exit->get());
    for (exits.insert(use); use->get() != root && use->get().hasOneUse();
         exits.insert(use))
      use = &use->get().getDefiningOp()->getOpOperand(0);
    returned[root].push_back(exit);
    if (root.getDefiningOp() && squeezeShape(root) == squeezeShape(argument))
      oldValues[root] = argument;
  }
}

bool UpdateMerger::servesUpdates(OpOperand &use) const {
  Operation *user = use.getOwner();
  return exits.contains(&use) ||
         (views.contains(user) && use.getOperandNumber() == 0) ||
         (members.contains(user) && findLoopOrder(use));
}

void UpdateMerger::consider(GenericOp kernel) {
  auto serves = [&](OpOperand &use) { return servesUpdates(use); };
  // Delaying a reader of an accumulator would force a copy of that.
  if (llvm::none_of(kernel->getUses(), serves) ||
      !isStaticElementwise(kernel) ||
      llvm::any_of(kernel.getInputs(),
                   [&](Value input) { return accumulators.contains(input); }))
    return;
  if (llvm::all_of(kernel->getUses(), serves))
    return addMember(kernel);
  // A filter's transpose need not be kept for the update, which has the filter.
  if (kernel.getInputs().size() == 1 &&
      arguments.contains(kernel.getInputs()[0]) &&
      !returned.contains(kernel.getResult(0)) &&
      llvm::hasSingleElement(*kernel.getBody())) {
    Operation *copy = OpBuilder(kernel).clone(*kernel);
    kernel.getResult(0).replaceUsesWithIf(copy->getResult(0), serves);
    addMember(copy);
  }
}

Value UpdateMerger::getLink(OpOperand &operand) const {
  auto kernel = cast<GenericOp>(operand.getOwner());
  Value tensor = kernel.isDpsInit(&operand) ? kernel.getResult(0)
                                            : skipSqueezingViews(operand.get());
  if ((!arguments.contains(tensor) &&
       !members.contains(tensor.getDefiningOp())) ||
      !findLoopOrder(operand))
    return {};
  return oldValues.lookup_or(tensor, tensor);
}

/// The cluster's loops walk the first member's result in its order.
Cluster UpdateMerger::gather(GenericOp first) {
  Cluster cluster;
  MLIRContext *context = first.getContext();
  auto place = [&](OpOperand &operand, ArrayRef<AffineExpr> position) {
    auto kernel = cast<GenericOp>(operand.getOwner());
    SmallVector<AffineExpr, 4> loops(kernel.getNumLoops(),
                                     getAffineConstantExpr(0, context));
    LoopOrder order = *findLoopOrder(operand);
    for (auto [loop, index] : llvm::zip_equal(order, position))
      loops[loop] = index;
    cluster.isConsistent &=
        cluster.loops.try_emplace(kernel, loops).first->second == loops;
  };
  cluster.sizes = squeezeShape(first.getResult(0));
  place(*first.getDpsInitOperand(0),
        AffineMap::getMultiDimIdentityMap(cluster.sizes.size(), context)
            .getResults());
  for (size_t next = 0; next < cluster.loops.size(); ++next) {
    auto [member, loops] = cluster.loops.begin()[next];
    for (OpOperand &operand : member->getOpOperands()) {
      auto found = linked.find(getLink(operand));
      if (found == linked.end())
        continue;
      LoopOrder order = *findLoopOrder(operand);
      auto position = llvm::map_to_vector(
          order, [&loops = loops](unsigned loop) { return loops[loop]; });
      for (OpOperand *other : found->second)
        place(*other, position);
      linked.erase(found);
    }
  }
  return cluster;
}

bool UpdateMerger::merge(Cluster &cluster) {
  if (!cluster.isConsistent || cluster.loops.size() == 1 ||
      cluster.loops.size() > maxClusterKernels)
    return false;
  auto kernels = llvm::map_to_vector(llvm::make_first_range(cluster.loops),
                                     llvm::CastTo<GenericOp>);
  llvm::sort(kernels, [&](GenericOp a, GenericOp b) {
    return members.at(a) > members.at(b);
  });

  // A tensor that is met once for each element is taken without its 1s.
  using Operand = std::pair<Value, AffineMap>;
  auto describe = [&](OpOperand &operand) -> Operand {
    auto kernel = cast<GenericOp>(operand.getOwner());
    ArrayRef<AffineExpr> loops = cluster.loops[kernel];
    std::optional<LoopOrder> order = findLoopOrder(operand);
    if (!order)
      return {operand.get(),
              kernel.getMatchingIndexingMap(&operand).replaceDimsAndSymbols(
                  loops, {}, cluster.sizes.size(), 0)};
    auto position =
        llvm::map_to_vector(*order, [&](unsigned loop) { return loops[loop]; });
    return {
        skipSqueezingViews(operand.get()),
        AffineMap::get(cluster.sizes.size(), 0, position, kernel.getContext())};
  };
  SetVector<Operand> reads;
  SmallVector<GenericOp> writers;
  for (GenericOp kernel : kernels) {
    for (OpOperand *input : kernel.getDpsInputOperands())
      if (Operand read = describe(*input);
          !cluster.loops.contains(read.first.getDefiningOp()))
        reads.insert(read);
    if (returned.contains(kernel.getResult(0)))
      writers.push_back(kernel);
  }
  if (reads.size() + writers.size() > maxClusterOperands)
    return false;

  ShapeTable shapes;
  Emitter emit(kernels.back(), shapes);
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  auto reshape = [&](Value tensor, ArrayRef<int64_t> shape) {
    return emit.reshape(tensor, Extents(shape.begin(), shape.end()));
  };
  SmallVector<Value> inputs, outputs;
  SmallVector<AffineMap> maps;
  for (auto [tensor, map] : reads) {
    auto type = dyn_cast<ShapedType>(tensor.getType());
    inputs.push_back(type && type.getRank() != map.getNumResults()
                         ? reshape(tensor, squeezeShape(tensor))
                         : tensor);
    maps.push_back(map);
  }
  for (GenericOp writer : writers) {
    Value result = writer.getResult(0);
    outputs.push_back(tensor::EmptyOp::create(builder, squeezeShape(result),
                                              getElementTypeOrSelf(result)));
    maps.push_back(describe(*writer.getDpsInitOperand(0)).second);
  }
  auto fill = [&](OpBuilder &, Location, ValueRange elements) {
    IRMapping made;
    for (GenericOp kernel : kernels) {
      for (OpOperand *input : kernel.getDpsInputOperands()) {
        Operand read = describe(*input);
        made.map(kernel.getMatchingBlockArgument(input),
                 cluster.loops.contains(read.first.getDefiningOp())
                     ? made.lookup(read.first)
                     : elements[llvm::find(reads, read) - reads.begin()]);
      }
      for (Operation &op : kernel.getBody()->without_terminator())
        builder.clone(op, made);
      made.map(kernel.getResult(0),
               made.lookupOrDefault(kernel.getBody()->back().getOperand(0)));
    }
    linalg::YieldOp::create(builder,
                            llvm::map_to_vector(writers, [&](GenericOp writer) {
                              return made.lookup(writer.getResult(0));
                            }));
  };
  auto merged = GenericOp::create(
      builder, ValueRange(outputs).getTypes(), inputs, outputs, maps,
      SmallVector<utils::IteratorType>(cluster.sizes.size(),
                                       utils::IteratorType::parallel),
      fill);
  for (auto [writer, result] : llvm::zip_equal(writers, merged.getResults()))
    for (OpOperand *exit : returned[writer.getResult(0)])
      exit->set(
          reshape(result, cast<ShapedType>(exit->get().getType()).getShape()));
  return true;
}

bool UpdateMerger::run() {
  auto ops = llvm::to_vector(llvm::make_pointer_range(body));
  for (Operation *op : llvm::reverse(ops)) {
    if (auto kernel = dyn_cast<GenericOp>(op))
      consider(kernel);
    else if (isSqueezingView(op) && !op->use_empty() &&
             llvm::all_of(op->getUses(),
                          [&](OpOperand &use) { return servesUpdates(use); }))
      views.insert(op);
  }
  for (Operation *member : lastToFirst)
    for (OpOperand &operand : member->getOpOperands())
      if (Value link = getLink(operand))
        linked[link].push_back(&operand);

  DenseSet<Operation *> taken;
  bool changed = false;
  for (Operation *member : lastToFirst)
    if (returned.contains(member->getResult(0)) && !taken.contains(member)) {
      Cluster cluster = gather(cast<GenericOp>(member));
      taken.insert_range(llvm::make_first_range(cluster.loops));
      changed |= merge(cluster);
    }
  return changed;
}

void graph::mergeUpdates(func::FuncOp function) {
  InPlaceResults inPlace = listInPlaceResults(function);
  if (!inPlace.empty() && UpdateMerger(function, inPlace).run())
    eraseDeadOps(function);
}
