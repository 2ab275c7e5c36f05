// Plays a step through on the cost model, as one rank would run it.

#include "graph/Analysis/Simulation.h"

#include "graph/Analysis/LinkQueue.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::graph;
using Kind = Timeline::Kind;

DenseMap<Operation *, Role> graph::findRoles(Block &block) {
  DenseMap<Operation *, Role> roles;
  auto function = dyn_cast<FunctionOpInterface>(block.getParentOp());
  if (!function ||
      !(function.isPublic() || function->hasAttr(marks::pipelineRank)))
    return roles;
  auto isLight = [](Operation &op) {
    return !op.getNumRegions() && !isa<CallOpInterface>(op) && !countFlops(&op);
  };

  DenseSet<Operation *> fromArguments, toResults;
  for (Operation &op : block) {
    if (!isLight(op) || !llvm::all_of(op.getOperands(), [&](Value operand) {
          return !operand.getDefiningOp() ||
                 fromArguments.contains(operand.getDefiningOp());
        }))
      continue;
    fromArguments.insert(&op);
    if (isa<AllGatherOp>(op))
      roles[&op] = Role::Weights;
  }
  for (Operation &op : llvm::reverse(block)) {
    if (!isLight(op) || !llvm::all_of(op.getUsers(), [&](Operation *user) {
          return toResults.contains(user);
        }))
      continue;
    toResults.insert(&op);
    if (isa<CollectiveOpInterface>(op) && !op.hasTrait<PointToPoint>())
      roles.try_emplace(&op, Role::Gradients);
  }
  return roles;
}

/// One block's simulation, with times from its beginning.
struct Simulator::Run {
  struct Span {
    Operation *op;
    Kind kind;
    double begin, end;
    Role role = Role::Other;
    /// What the block holds meanwhile; for a call, without what that adds.
    int64_t liveBytes = 0;
  };

  Totals totals;
  /// The seconds for which its collectives fill the link.
  double wire = 0;
  bool startsCollectives = false;
  std::vector<Span> spans;
};

Simulator::Simulator(ModuleOp module, const Machine &machine)
    : machine(machine), callees(module), sizes(module), held(callees, sizes) {
  for (FunctionOpInterface function : callees.getBottomUp())
    function->walk([&](Block *block) { simulate(*block); });
}

Simulator::~Simulator() = default;

Simulator::Body Simulator::findBody(Operation *op) const {
  Body body;
  auto consider = [&](Operation *holder) {
    for (Region &region : holder->getRegions())
      for (Block &block : region)
        if (auto found = runs.find(&block);
            found != runs.end() &&
            (!body.run || found->second->totals.time > body.run->totals.time))
          body.run = found->second.get();
  };
  // The region of a linalg op is a scalar's worth of work, not a body.
  if (isa<RegionBranchOpInterface>(op))
    consider(op);
  for (Operation *callee : callees.lookup(op))
    if (!callee->isAncestor(op))
      consider(callee);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    if (std::optional<APInt> trips = loop.getStaticTripCount())
      body.trips = trips->getLimitedValue(INT32_MAX);
  return body;
}

static void addTimes(Totals &sum, const Totals &part, int64_t count) {
  // Call trees can hold more work than a double can count.
  auto add = [&](double &total, double seconds) {
    total = std::min(total + seconds * count, 1e100);
  };
  add(sum.time, part.time);
  add(sum.compute, part.compute);
  for (Role role : allRoles) {
    add(sum.communication[role], part.communication[role]);
    add(sum.exposed[role], part.exposed[role]);
  }
}

Totals Simulator::getTotals(Block &block) const {
  return runs.at(&block)->totals;
}

Totals Simulator::getTotals(Operation *op) const {
  Totals totals;
  if (Body body = findBody(op); body.run) {
    addTimes(totals, body.run->totals, body.trips);
    totals.peakBytes = body.run->totals.peakBytes;
    return totals;
  }
  double transfer = getTransferCost(op, machine, sizes).getTime();
  totals.communication[Role::Other] = totals.exposed[Role::Other] = transfer;
  totals.compute = getKernelTime(op, machine, sizes);
  totals.time = totals.compute + transfer;
  return totals;
}

Totals Simulator::simulate(Block &block,
                           function_ref<double(Operation *, double)> getWait) {
  Run run;
  Totals &totals = run.totals;
  double &now = totals.time;
  DenseMap<Operation *, Role> roles = findRoles(block);
  DenseMap<Operation *, LinkQueue::Ticket> tickets;
  LinkQueue link;
  LiveBytes live(block, held);

  for (auto [position, op] : llvm::enumerate(block)) {
    int64_t allocated = live.getAllocated(position);
    Run::Span span{&op, Kind::Kernel,      now,
                   now, roles.lookup(&op), live.get() + allocated};
    auto stallUntilEndOf = [&](LinkQueue::Ticket ticket) {
      double stall = std::max(0.0, link.getTimeLeft(ticket, now));
      totals.exposed[span.role] += stall;
      now += stall;
    };
    if (getWait && op.hasTrait<PointToPoint>()) {
      double wait = getWait(&op, now);
      span.kind = Kind::Wait;
      totals.waiting += wait;
      now += wait;
    } else if (auto collective = dyn_cast<CollectiveOpInterface>(op)) {
      TransferCost cost = getTransferCost(&op, machine, sizes);
      totals.communication[span.role] += cost.getTime();
      run.wire += cost.wire;
      if (collective.isStarted()) {
        span.kind = Kind::Transfer;
        tickets[&op] = link.start(now, cost.getTime());
        run.startsCollectives = true;
      } else {
        span.kind = Kind::Blocking;
        link.pause(now, cost.wire);
        totals.exposed[span.role] += cost.getTime();
        now += cost.getTime();
      }
    } else if (isa<WaitOp>(op)) {
      Operation *start = op.getOperand(0).getDefiningOp();
      span.kind = Kind::Wait;
      span.role = roles.lookup(start);
      stallUntilEndOf(tickets.lookup(start));
    } else if (Body body = findBody(&op); body.run) {
      span.kind = Kind::Call;
      span.liveBytes = live.get();
      allocated = std::max(allocated, body.run->totals.peakBytes);
      // What it starts would queue behind what is in flight; this is the worst.
      if (body.run->startsCollectives)
        stallUntilEndOf(link.getTail());
      span.begin = now;
      double wire = std::min(body.run->wire * body.trips, 1e100);
      link.pause(now, wire);
      addTimes(totals, body.run->totals, body.trips);
      run.wire += wire;
      run.startsCollectives |= body.run->startsCollectives;
    } else {
      double time = getKernelTime(&op, machine, sizes);
      totals.compute += time;
      now += time;
    }
    span.end = now;
    totals.peakBytes = std::max(totals.peakBytes, live.get() + allocated);
    live.run(position);
    if (span.end > span.begin || span.kind == Kind::Transfer)
      run.spans.push_back(span);
  }

  for (Run::Span &span : run.spans)
    if (span.kind == Kind::Transfer) {
      span.begin = link.toRankTime(tickets[span.op].begin);
      span.end = link.toRankTime(tickets[span.op].end);
    }
  return (runs[&block] = std::make_unique<Run>(std::move(run)))->totals;
}

static std::string describe(Operation *op, const Callees &callees) {
  if (ArrayRef<Operation *> targets = callees.lookup(op); targets.size() == 1)
    return ("@" + SymbolTable::getSymbolName(targets.front()).strref()).str();
  if (auto prim = dyn_cast<PrimOp>(op))
    return prim.getName().str();
  return op->getName().getStringRef().str();
}

Timeline Simulator::getTimeline(FunctionOpInterface function,
                                size_t mostEvents) const {
  const Run &whole = *runs.at(&function.front());
  Timeline timeline{.totals = whole.totals,
                    .isSimulated = true,
                    .devices = getDeviceCount(function).value_or(1)};
  struct Visit {
    const Run *run;
    double begin, end;
    int64_t liveBytes;
  };
  // Breadth first, so that the deepest bodies are the ones left out.
  std::vector<Visit> visits{{&whole, 0, whole.totals.time, 0}};
  size_t planned = whole.spans.size();
  for (size_t next = 0; next < visits.size(); ++next) {
    Visit visit = visits[next];
    for (const Run::Span &span : visit.run->spans) {
      Operation *carrier = isa<WaitOp>(span.op)
                               ? span.op->getOperand(0).getDefiningOp()
                               : span.op;
      double begin = visit.begin + span.begin;
      double end = std::min(visit.begin + span.end, visit.end);
      timeline.events.push_back(
          {span.kind, begin, end, describe(span.op, callees),
           describeLocation(span.op->getLoc()), span.role,
           getTransferCost(carrier, machine, sizes).bytes});
      int64_t liveBytes = visit.liveBytes + span.liveBytes;
      if (span.kind == Kind::Call) {
        auto [run, trips] = findBody(span.op);
        // In a cycle of calls, a body may have been left out of its caller.
        if (run && trips * run->totals.time <= 1.001 * (end - begin) &&
            planned + trips * run->spans.size() <= mostEvents) {
          planned += trips * run->spans.size();
          for (int64_t trip : llvm::seq(trips))
            visits.push_back(
                {run, begin + trip * run->totals.time, end, liveBytes});
          continue;
        }
        liveBytes += run ? run->totals.peakBytes : 0;
      }
      if (span.kind != Kind::Transfer)
        timeline.memory.push_back({begin, liveBytes});
    }
  }
  // A call comes before the events of its body.
  llvm::sort(timeline.events, [](const auto &a, const auto &b) {
    return std::tie(a.begin, b.end, b.kind) < std::tie(b.begin, a.end, a.kind);
  });
  llvm::sort(timeline.memory, [](auto a, auto b) { return a.time < b.time; });
  return timeline;
}

FailureOr<Timeline> graph::simulate(ModuleOp module, StringRef entry,
                                    const Machine &machine) {
  auto function = module.lookupSymbol<FunctionOpInterface>(entry);
  if (!function || function.isExternal())
    return emitError(module.getLoc(), "cannot simulate @")
           << entry << ": the module has no such function with a body";
  Simulator simulator(module, machine);
  if (auto ranks = simulator.findPipelineRanks(function); !ranks.empty())
    return simulator.playPipeline(ranks);
  return simulator.getTimeline(function);
}
