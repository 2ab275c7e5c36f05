// Checks the reads and accumulations of a function whose buffers are planned.

#include "Checks.h"
#include "PendingCollectives.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::verifier;

namespace {

enum class Use : uint8_t { Read, Cover, Accumulate, Free };
using Uses = SmallVector<std::pair<Value, Use>>;

/// Runs a function once, on what its buffers hold instead of on numbers.
class BufferChecker {
public:
  explicit BufferChecker(SymbolTableCollection &symbols) : symbols(symbols) {}

  LogicalResult visit(Block &block);

private:
  struct Alias {
    size_t buffer;
    /// Whether it leaves out some of the buffer.
    bool isPart;
  };
  struct Loop {
    int64_t enteredAt;
    size_t numOuterBuffers;
    /// The readers of contents from before the trip, by buffer.
    std::map<size_t, Operation *> carriedReads;
  };

  void define(Value value, bool isCovered);
  LogicalResult defineView(memref::ViewOp view);
  Uses listUses(Operation *op);
  LogicalResult checkIntact(Operation *op, size_t buffer, StringRef verb);
  LogicalResult read(Operation *op, size_t buffer, Use use);
  void write(Operation *op, Value value, Use use);
  LogicalResult apply(Operation *op, const Uses &uses);
  LogicalResult visitStartOrWait(rt::CallOp call);
  LogicalResult visitIf(scf::IfOp branch);
  LogicalResult visitFor(scf::ForOp loop);
  LogicalResult visit(Operation *op);

  SymbolTableCollection &symbols;
  BufferStates memory;
  PendingCollectives flights{memory};
  DenseMap<Value, Alias> aliases;
  SmallVector<Loop, 2> loops;
  int64_t clock = 0;
};

} // namespace

static std::optional<int64_t> countBytes(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  if (!type || !type.hasStaticShape() || !type.getElementType().isIntOrFloat())
    return std::nullopt;
  uint64_t bytes = llvm::divideCeil(type.getElementTypeBitWidth(), 8);
  for (int64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return std::min<uint64_t>(bytes, INT64_MAX / 2);
}

/// Whether the callee writes the argument, and the caller need not.
static bool isOutput(FunctionOpInterface function, unsigned argument) {
  return function.getArgAttr(argument, rt::resultMark) ||
         function.getArgAttr(argument, rt::frameMark);
}

void BufferChecker::define(Value value, bool isCovered) {
  if (!isa<BaseMemRefType>(value.getType()))
    return;
  int64_t bytes = countBytes(value).value_or(1);
  size_t buffer = memory.add(value, bytes);
  aliases[value] = {buffer, false};
  if (isCovered)
    memory.set(buffer, {.coveredBytes = bytes, .coveredAt = clock}, nullptr);
}

LogicalResult BufferChecker::defineView(memref::ViewOp view) {
  Alias source = aliases.at(view.getSource());
  const Buffer &frame = memory[source.buffer];
  std::optional<int64_t> offset = getConstantIntValue(view.getByteShift()),
                         bytes = countBytes(view),
                         room = countBytes(view.getSource());
  if (!offset || !bytes || !room || source.isPart) {
    aliases[view] = {source.buffer, true};
    return success();
  }
  if (*offset < 0 || *offset > *room - *bytes) {
    InFlightDiagnostic error = view.emitOpError();
    error << "places " << *bytes << " bytes at offset " << *offset
          << " of a frame of " << *room;
    error.attachNote(frame.value.getLoc()) << "the frame is here";
    return error;
  }
  aliases[view] = {
      memory.add(view, *bytes, frame.frame, frame.offset + *offset), false};
  return success();
}

Uses BufferChecker::listUses(Operation *op) {
  auto kernel = dyn_cast<linalg::LinalgOp>(op);
  auto routine = dyn_cast<rt::CallOp>(op);
  FunctionOpInterface callee;
  if (auto call = dyn_cast<func::CallOp>(op))
    callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
        op, call.getCalleeAttr());
  auto classify = [&](OpOperand &operand) {
    if (kernel && kernel.isDpsInit(&operand))
      return kernel.payloadUsesValueFromOperand(&operand) ? Use::Accumulate
                                                          : Use::Cover;
    if (routine && routine.isDpsInit(&operand))
      return routine.accumulates() ? Use::Accumulate : Use::Cover;
    if (callee &&
        callee.getArgAttr(operand.getOperandNumber(), rt::updatedMark))
      return Use::Accumulate;
    if (callee)
      return isOutput(callee, operand.getOperandNumber()) ? Use::Cover
                                                          : Use::Read;
    if (isa<memref::CopyOp>(op) && operand.getOperandNumber() == 1)
      return Use::Cover;
    return isa<memref::DeallocOp>(op) ? Use::Free : Use::Read;
  };

  Uses uses;
  for (OpOperand &operand : op->getOpOperands())
    if (aliases.contains(operand.get()))
      uses.emplace_back(operand.get(), classify(operand));
  // A kernel's body loads at computed positions, and a scatter's adds there.
  op->walk([&](Operation *inner) {
    if (inner == op || isa<memref::DimOp>(inner))
      return;
    for (Value operand : inner->getOperands())
      if (aliases.contains(operand))
        uses.emplace_back(operand, isa<memref::StoreOp>(inner) ? Use::Accumulate
                                                               : Use::Read);
  });
  return uses;
}

static std::string describe(Operation *op) {
  std::string name = ("'" + op->getName().getStringRef() + "'").str();
  auto call = dyn_cast<rt::CallOp>(op);
  return call ? name + " of " + stringifyRoutine(call.getRoutine()).str()
              : name;
}

LogicalResult BufferChecker::checkIntact(Operation *op, size_t buffer,
                                         StringRef verb) {
  const Contents &frame = memory[memory[buffer].frame].contents;
  const Contents &contents = frame.isFreed ? frame : memory[buffer].contents;
  if (!contents.spoiler)
    return success();
  InFlightDiagnostic error = op->emitOpError();
  error << verb << " a buffer of type " << memory[buffer].value.getType()
        << (contents.isFreed ? " that was freed" : " whose bytes were reused");
  error.attachNote(contents.spoiler->getLoc())
      << (contents.isFreed ? "freed by " : "overwritten by ")
      << describe(contents.spoiler);
  return error;
}

LogicalResult BufferChecker::read(Operation *op, size_t buffer, Use use) {
  const Buffer &source = memory[buffer];
  if (failed(checkIntact(op, buffer,
                         use == Use::Read ? "reads" : "accumulates into")))
    return failure();
  // A plain read may copy undefined bytes, as of a capture that is never used.
  if (use == Use::Accumulate && source.contents.coveredBytes < source.bytes) {
    InFlightDiagnostic error = op->emitOpError();
    error << "accumulates into a buffer of type " << source.value.getType()
          << " that was never covered";
    Operation *maker = source.value.getDefiningOp();
    error.attachNote(source.value.getLoc())
        << "it comes from " << (maker ? describe(maker) : "the caller");
    return error;
  }
  if (!loops.empty() && buffer < loops.back().numOuterBuffers &&
      source.contents.coveredAt <= loops.back().enteredAt)
    loops.back().carriedReads.try_emplace(buffer, op);
  return success();
}

void BufferChecker::write(Operation *op, Value value, Use use) {
  auto [buffer, isPart] = aliases.at(value);
  int64_t bytes = memory[buffer].bytes;
  Contents contents = memory[buffer].contents;
  if (use == Use::Cover && !isPart)
    contents = {.coveredBytes = bytes, .coveredAt = clock};
  else if (use == Use::Cover)
    contents.coveredBytes = std::min(
        bytes, contents.coveredBytes + countBytes(value).value_or(bytes));
  contents.isResident = bytes > 0;
  memory.set(buffer, contents, op);
}

LogicalResult BufferChecker::apply(Operation *op, const Uses &uses) {
  for (auto [value, use] : uses) {
    size_t buffer = aliases.at(value).buffer;
    if (failed(flights.checkUse(op, buffer, use != Use::Read)))
      return failure();
    if (use == Use::Read || use == Use::Accumulate) {
      if (failed(read(op, buffer, use)))
        return failure();
    } else if (memory[memory[buffer].frame].contents.isFreed) {
      return checkIntact(op, buffer, use == Use::Free ? "frees" : "writes");
    }
  }
  for (auto [value, use] : uses) {
    size_t frame = memory[aliases.at(value).buffer].frame;
    if (use == Use::Free) {
      // The next trip of a loop would free it again.
      (void)read(op, frame, Use::Read);
      memory.set(frame, {.spoiler = op, .isFreed = true}, op);
    } else if (use != Use::Read) {
      write(op, value, use);
    }
  }
  // An output must not lie over another operand of the same op.
  return success(llvm::all_of(uses, [&](auto entry) {
    size_t buffer = aliases.at(entry.first).buffer;
    return entry.second == Use::Free || memory[buffer].contents.spoiler != op ||
           succeeded(checkIntact(op, buffer, "uses"));
  }));
}

LogicalResult BufferChecker::visitStartOrWait(rt::CallOp call) {
  Uses uses = listUses(call);
  auto buffers = llvm::map_to_vector(
      uses, [&](auto use) { return aliases.at(use.first).buffer; });
  if (call.isWait())
    return flights.wait(call, buffers);
  return failed(apply(call, uses)) ? failure() : flights.start(call, buffers);
}

LogicalResult BufferChecker::visitIf(scf::IfOp branch) {
  BufferStates::Checkpoint start = memory.getCheckpoint();
  if (failed(visit(*branch.thenBlock())))
    return failure();
  BufferStates::Outcome taken = memory.rollBack(start);
  if (branch.elseBlock() && failed(visit(*branch.elseBlock())))
    return failure();
  memory.join(std::move(taken), memory.rollBack(start), branch);
  return success();
}

LogicalResult BufferChecker::visitFor(scf::ForOp loop) {
  for (Value init : loop.getInitArgs())
    if (aliases.contains(init) &&
        failed(read(loop, aliases.at(init).buffer, Use::Read)))
      return failure();
  BufferStates::Checkpoint start = memory.getCheckpoint();
  loops.push_back({clock, start.numBuffers, {}});
  if (failed(visit(*loop.getBody())))
    return failure();
  Loop finished = loops.pop_back_val();
  for (auto [buffer, reader] : finished.carriedReads)
    if (failed(checkIntact(reader, buffer, "uses, on the loop's next trip,")))
      return failure();
  BufferStates::Outcome ran = memory.rollBack(start);
  // To a loop around this one, the reads happen here.
  for (auto [buffer, reader] : finished.carriedReads)
    if (failed(read(reader, buffer, Use::Read)))
      return failure();
  memory.join(std::move(ran), {}, loop);
  return success();
}

LogicalResult BufferChecker::visit(Operation *op) {
  ++clock;
  if (auto view = dyn_cast<memref::ViewOp>(op))
    return defineView(view);
  if (auto view = dyn_cast<ViewLikeOpInterface>(op);
      view && aliases.contains(view.getViewSource())) {
    Alias alias = aliases.at(view.getViewSource());
    alias.isPart |= isa<memref::SubViewOp>(op);
    aliases[op->getResult(0)] = alias;
    return success();
  }
  if (isa<memref::DimOp>(op))
    return success();
  if (auto call = dyn_cast<rt::CallOp>(op);
      call && (call.isStart() || call.isWait()))
    return visitStartOrWait(call);
  auto branch = dyn_cast<scf::IfOp>(op);
  auto loop = dyn_cast<scf::ForOp>(op);
  if (failed(branch ? visitIf(branch)
             : loop ? visitFor(loop)
                    : apply(op, listUses(op))))
    return failure();
  for (Value result : op->getResults())
    define(result, !isa<memref::AllocOp, memref::AllocaOp>(op));
  return success();
}

LogicalResult BufferChecker::visit(Block &block) {
  auto function = dyn_cast<FunctionOpInterface>(block.getParentOp());
  for (BlockArgument argument : block.getArguments())
    define(argument, !function || !isOutput(function, argument.getArgNumber()));
  return success(
      llvm::all_of(block,
                   [&](Operation &op) { return succeeded(visit(&op)); }) &&
      succeeded(flights.checkEnd(block)));
}

LogicalResult verifier::checkBuffers(FunctionOpInterface function,
                                     SymbolTableCollection &symbols) {
  if (function.isExternal())
    return success();
  if (!function.getFunctionBody().hasOneBlock())
    return emitError(function.getLoc())
           << "cannot check the buffers of @" << function.getName()
           << ", which has several blocks";
  return BufferChecker(symbols).visit(function.front());
}
