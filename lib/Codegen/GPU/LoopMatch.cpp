// Finds how one kernel could run within the loops of another.

#include "LoopMatch.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

AffineMap graph::getPlainMap(GenericOp kernel, OpOperand &operand) {
  Builder builder(kernel);
  SmallVector<AffineExpr> loops;
  for (auto [loop, size] : llvm::enumerate(kernel.getStaticLoopRanges()))
    loops.push_back(size == 1 ? builder.getAffineConstantExpr(0)
                              : builder.getAffineDimExpr(loop));
  return kernel.getMatchingIndexingMap(&operand).replaceDimsAndSymbols(
      loops, {}, loops.size(), 0);
}

/// What the kernel reads there, or what it leaves there.
static Value getTensor(GenericOp kernel, OpOperand &operand) {
  return kernel.isDpsInit(&operand) ? kernel.getTiedOpResult(&operand)
                                    : operand.get();
}

std::optional<LoopMatch> LoopMatch::find(GenericOp host, GenericOp guest) {
  struct Meeting {
    AffineMap inHost, inGuest;
    bool isResult;
  };
  SmallVector<Meeting> meetings;
  for (OpOperand &theirs : guest->getOpOperands())
    for (OpOperand &ours : host->getOpOperands())
      if (getTensor(guest, theirs) == getTensor(host, ours))
        meetings.push_back({getPlainMap(host, ours), getPlainMap(guest, theirs),
                            host.isDpsInit(&ours) || guest.isDpsInit(&theirs)});
  std::ranges::partition(meetings, &Meeting::isResult);

  SmallVector<int64_t> hostSizes = host.getStaticLoopRanges(),
                       guestSizes = guest.getStaticLoopRanges();
  AffineExpr zero = getAffineConstantExpr(0, host.getContext());
  SmallVector<AffineExpr> loops(guestSizes.size(), zero);
  for (const Meeting &meeting : meetings)
    for (auto [ours, theirs] : llvm::zip_equal(meeting.inHost.getResults(),
                                               meeting.inGuest.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(theirs);
          loop && isa<AffineDimExpr>(ours) &&
          loops[loop.getPosition()] == zero && !llvm::is_contained(loops, ours))
        loops[loop.getPosition()] = ours;
  LoopMatch match{
      AffineMap::get(hostSizes.size(), 0, loops, host.getContext())};
  if (llvm::any_of(meetings, [&](const Meeting &meeting) {
        return meeting.isResult &&
               meeting.inGuest.compose(match.toGuest) != meeting.inHost;
      }))
    return std::nullopt;

  SmallVector<utils::IteratorType> hostKinds = host.getIteratorTypesArray();
  AffineExpr innermost = zero;
  for (auto [loop, size, kind] :
       llvm::zip_equal(loops, guestSizes, guest.getIteratorTypesArray())) {
    if (size == 1)
      continue;
    if (loop == zero ||
        (guest.getNumReductionLoops() > 0 &&
         kind != hostKinds[cast<AffineDimExpr>(loop).getPosition()]))
      return std::nullopt;
    innermost = loop;
  }
  bool hasAll = true, hasJustParallel = true;
  AffineExpr hostsInnermost = zero;
  for (auto [loop, size] : llvm::enumerate(hostSizes)) {
    if (size == 1)
      continue;
    bool isCovered = match.toGuest.isFunctionOfDim(loop);
    hasAll &= isCovered;
    hasJustParallel &=
        isCovered == (hostKinds[loop] == utils::IteratorType::parallel);
    hostsInnermost = getAffineDimExpr(loop, host.getContext());
  }
  // Along another innermost loop, the guest's accesses would be scattered.
  match.coversAllLoops = hasAll;
  if (hasAll ? innermost != hostsInnermost
             : !hasJustParallel || guest.getNumReductionLoops() > 0)
    return std::nullopt;
  return match;
}
