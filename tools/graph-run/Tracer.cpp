// Marks each op of a lowered program, and names the spans that a run records.

#include "Tracer.h"

#include "graph/Analysis/Simulation.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::graph;
using Kind = Timeline::Kind;

Tracer::Tracer(ModuleOp module) : tagged(module.clone()) {
  // No symbol's: the lowering gives those to ops that have no one source.
  tagged->walk([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      if (!function.isExternal())
        roles.insert_range(findRoles(function.front()));
    } else if (!isa<SymbolOpInterface>(op)) {
      op->setLoc(OpaqueLoc::get(op, op->getLoc()));
    }
  });
}

Tracer::Label Tracer::describe(Operation *lowered) const {
  Label label;
  Timeline::Event &event = label.event;
  event.location = describeLocation(lowered->getLoc());
  label.layer = findLayer(lowered->getLoc());
  label.tensors = describeTensors(lowered);
  label.least = LeastWork::of(lowered);
  auto tag = lowered->getLoc()->findInstanceOf<OpaqueLoc>();
  Operation *source =
      tag ? OpaqueLoc::getUnderlyingLocationOrNull<Operation *>(tag) : nullptr;
  auto prim = dyn_cast_or_null<PrimOp>(source);
  event.name = prim ? prim.getName()
                    : (source ? source : lowered)->getName().getStringRef();
  if (!source)
    return label;

  auto call = dyn_cast<rt::CallOp>(lowered);
  if (call && isa<CollectiveOpInterface, WaitOp, PrimOp>(source))
    label.least.reset();
  if (call && isa<CollectiveOpInterface, WaitOp>(source)) {
    if (call.isWait() && source->getOperand(0).getDefiningOp())
      source = source->getOperand(0).getDefiningOp();
    event.kind = call.isWait() ? Kind::Wait : Kind::Blocking;
    event.role = roles.lookup(source);
    event.bytesMoved = getTransferCost(source, Machine()).bytes;
    label.isStart = call.isStart();
    return label;
  }
  if (isa<memref::CopyOp>(lowered))
    event.name += " (copy)";
  else if (call && !isa<RankOp, LocalSliceOp, PrimOp>(source))
    event.name += " (" + stringifyRoutine(call.getRoutine()).str() + ")";
  label.isProduct = countFlops(source) > 0;
  return label;
}

void Tracer::instrument(ModuleOp lowered) {
  auto markBefore = [](Operation *op, std::optional<int64_t> label) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    rt::CallOp::create(builder, TypeRange(),
                       builder.getAttr<rt::MarkOptionsAttr>(label),
                       rt::Routine::mark, ValueRange(), ValueRange());
  };
  lowered.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto function = dyn_cast_or_null<FunctionOpInterface>(op->getParentOp());
    if (op->hasTrait<OpTrait::ReturnLike>() && function && function.isPublic())
      markBefore(op, std::nullopt);
    if (!isa<DestinationStyleOpInterface, rt::ProduceOp, memref::CopyOp>(op))
      return WalkResult::advance();
    markBefore(op, std::ssize(labels));
    labels.push_back(describe(op));
    return WalkResult::skip();
  });
}

Tracer::Work Tracer::getWork(const RankTimes &rank) const {
  Work work;
  for (const GraphSpan &span : rank.spans)
    if (const Label &label = labels[span.label];
        label.event.kind == Kind::Kernel)
      (label.isProduct ? work.products : work.others) += span.end - span.begin;
  return work;
}

const RankTimes &Tracer::findBusiest(ArrayRef<RankTimes> ranks) const {
  return *std::ranges::max_element(ranks, {}, [&](const RankTimes &rank) {
    Work work = getWork(rank);
    return work.products + work.others;
  });
}

Tracer::Work Tracer::getWork(ArrayRef<RankTimes> ranks) const {
  return getWork(findBusiest(ranks));
}

SmallVector<std::string> Tracer::listFactorTypes() const {
  SmallVector<std::string> types;
  for (const Label &label : labels)
    if (label.least && label.least->flops > 0 &&
        !llvm::is_contained(types, label.least->element))
      types.push_back(label.least->element);
  return types;
}

Profile Tracer::getProfile(ArrayRef<RankTimes> ranks,
                           Profile::Limits limits) const {
  std::vector<Profile::Row> rows;
  for (const Label &label : labels)
    rows.push_back({label.event.name, label.layer, label.tensors});
  for (const GraphSpan &span : findBusiest(ranks).spans) {
    if (span.isTransfer)
      continue;
    const std::optional<LeastWork> &least = labels[span.label].least;
    Profile::Row &row = rows[span.label];
    ++row.calls;
    row.seconds += span.end - span.begin;
    if (!least) {
      row.unbounded = row.seconds;
      continue;
    }
    if (least->flops > 0)
      row.arithmetic += least->flops / limits.peaks.at(least->element);
    row.traffic += least->bytes / limits.bandwidth;
    row.bound = std::max(row.arithmetic, row.traffic);
  }
  llvm::erase_if(rows, [](const Profile::Row &row) { return row.calls == 0; });
  return {std::move(limits), std::move(rows)};
}

static void add(Totals &totals, const Timeline::Event &event, bool isStart) {
  double seconds = event.end - event.begin;
  if (event.kind == Kind::Kernel)
    totals.compute += seconds;
  if (event.kind == Kind::Blocking || event.kind == Kind::Wait)
    totals.exposed[event.role] += seconds;
  if (event.kind == Kind::Transfer ||
      (event.kind == Kind::Blocking && !isStart))
    totals.communication[event.role] += seconds;
}

Timeline Tracer::getTimeline(ArrayRef<RankTimes> ranks) const {
  Timeline timeline{.devices = std::ssize(ranks)};
  const RankTimes &busiest = findBusiest(ranks);
  timeline.totals.time = busiest.seconds;
  for (auto [number, rank] : llvm::enumerate(ranks))
    for (const GraphSpan &span : rank.spans) {
      const Label &label = labels[span.label];
      Timeline::Event &event = timeline.events.emplace_back(label.event);
      event.begin = span.begin;
      event.end = span.end;
      event.rank = static_cast<int64_t>(number);
      if (span.isTransfer)
        event.kind = Kind::Transfer;
      else if (label.isStart)
        event.name += " start";
      if (&rank == &busiest)
        add(timeline.totals, event, label.isStart);
    }
  return timeline;
}
