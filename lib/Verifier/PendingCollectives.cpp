// The started collectives of a function whose buffers are planned.

#include "PendingCollectives.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::verifier;

static LogicalResult report(Operation *op, const Twine &complaint,
                            Operation *start) {
  InFlightDiagnostic error = op->emitOpError(complaint);
  error.attachNote(start->getLoc())
      << stringifyRoutine(cast<rt::CallOp>(start).getRoutine())
      << " starts here";
  return error;
}

LogicalResult PendingCollectives::start(rt::CallOp call,
                                        ArrayRef<size_t> buffers) {
  if (buffers.size() != 2)
    return call.emitOpError("must have an operand and a result to be started");
  flights[buffers[1]] = {call, buffers[0]};
  readers[buffers[0]].insert(call);
  return success();
}

LogicalResult PendingCollectives::wait(rt::CallOp call,
                                       ArrayRef<size_t> buffers) {
  auto found = buffers.size() == 2 ? flights.find(buffers[1]) : flights.end();
  if (found == flights.end())
    return call.emitOpError("waits for a collective that is not in flight");
  auto [start, operand] = found->second;
  if (start->getBlock() != call->getBlock())
    return report(call, "waits in another block than its collective", start);
  if (operand != buffers[0] ||
      start.getCollectiveNumber() != call.getCollectiveNumber())
    return report(call, "names another operand or op than its collective",
                  start);

  // Other buffers may lie over the same bytes.
  for (size_t buffer : buffers)
    for (size_t whole : {buffer, memory[buffer].frame})
      if (const Contents &contents = memory[whole].contents;
          contents.spoiler && (whole == buffer || contents.isFreed))
        return report(contents.spoiler,
                      Twine(contents.isFreed ? "frees" : "writes over") +
                          " the " + (buffer == operand ? "operand" : "result") +
                          " of a collective that is in flight",
                      start);
  readers[operand].remove(start);
  flights.erase(found);
  return success();
}

LogicalResult PendingCollectives::checkUse(Operation *op, size_t buffer,
                                           bool changes) const {
  if (auto found = flights.find(buffer); found != flights.end())
    return report(op, "uses the result of a collective that is in flight",
                  found->second.start);
  if (auto found = readers.find(buffer);
      changes && found != readers.end() && !found->second.empty())
    return report(op, "changes the operand of a collective that is in flight",
                  found->second.front());
  return success();
}

LogicalResult PendingCollectives::checkEnd(Block &block) const {
  for (const Pending &flight : llvm::make_second_range(flights))
    if (flight.start->getBlock() == &block)
      return flight.start->emitOpError("starts a collective that has no wait");
  return success();
}
