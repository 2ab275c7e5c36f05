// Ops through which the ranks of one program exchange tensors.

#include "graph/Dialect/CollectiveOps.h"

#include "Assembly.h"
#include "Composites/Families.h"
#include "Groups.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The shape of x on its way to that of the result.
class BlockShape {
public:
  template <typename Adaptor>
  BlockShape(Adaptor op, TypeInference &types)
      : types(types), x(getTensorType(op.getX())), sizes(x.getShape()),
        parts(getGroupSize(op.getGroups())) {}

  LogicalResult split(int64_t axis) {
    return change(axis, [&](int64_t dim, int64_t &size) -> LogicalResult {
      if (parts == 0 || size % parts != 0)
        return types.error()
               << "splits dimension " << dim << " (size " << size << ") into "
               << parts << " parts; it must divide evenly";
      size /= parts;
      return success();
    });
  }

  LogicalResult join(int64_t axis) {
    return change(axis, [&](int64_t, int64_t &size) {
      size = llvm::checkedMul(size, parts).value_or(overflowed);
      return success();
    });
  }

  LogicalResult widen(int64_t axis, int64_t low, int64_t high) {
    if (std::min(low, high) < 0)
      return types.error() << "halo of " << std::min(low, high)
                           << " slices is negative";
    return change(axis, [&](int64_t dim, int64_t &size) -> LogicalResult {
      if (std::max(low, high) > size)
        return types.error() << "halo of " << std::max(low, high)
                             << " slices exceeds dimension " << dim << " (size "
                             << size << ")";
      std::optional<int64_t> below = llvm::checkedAdd(size, low);
      size = below ? llvm::checkedAdd(*below, high).value_or(overflowed)
                   : overflowed;
      return success();
    });
  }

  LogicalResult checkRoot(int64_t root) {
    if (root >= 0 && root < parts)
      return success();
    return types.error() << "root " << root
                         << " is not a position in a group of " << parts;
  }

  /// Gives the result's type unless an earlier step has failed.
  LogicalResult yield(LogicalResult steps = success()) {
    return failed(steps) ? failure() : types.yield(sizes, x.getElementType());
  }

private:
  /// A size that `TypeInference::yield` refuses.
  static constexpr int64_t overflowed = -1;

  LogicalResult
  change(int64_t axis,
         function_ref<LogicalResult(int64_t, int64_t &)> changeStaticSize) {
    FailureOr<int64_t> dim = types.checkAxis(axis, x.getRank());
    if (failed(dim))
      return failure();
    if (ShapedType::isDynamic(sizes[*dim]))
      return success();
    return changeStaticSize(*dim, sizes[*dim]);
  }

  TypeInference &types;
  RankedTensorType x;
  SmallVector<int64_t> sizes;
  int64_t parts;
};

} // namespace

LogicalResult LocalSliceOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  return shape.yield(shape.split(op.getAxis()));
}

LogicalResult AllReduceOp::infer(Adaptor op, TypeInference &types) {
  return types.yield(op.getX().getType());
}

LogicalResult AllGatherOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  return shape.yield(shape.join(op.getAxis()));
}

LogicalResult ReduceScatterOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  return shape.yield(shape.split(op.getAxis()));
}

LogicalResult AllToAllOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  if (failed(shape.split(op.getSplitAxis())))
    return failure();
  return shape.yield(shape.join(op.getConcatAxis()));
}

LogicalResult BroadcastOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  return shape.yield(shape.checkRoot(op.getRoot()));
}

LogicalResult CollectiveScatterOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  if (failed(shape.checkRoot(op.getRoot())))
    return failure();
  return shape.yield(shape.split(op.getAxis()));
}

LogicalResult CollectiveGatherOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  if (failed(shape.checkRoot(op.getRoot())))
    return failure();
  return shape.yield(shape.join(op.getAxis()));
}

LogicalResult NeighborExchangeOp::infer(Adaptor op, TypeInference &types) {
  BlockShape shape(op, types);
  return shape.yield(shape.widen(op.getAxis(), op.getLow(), op.getHigh()));
}

LogicalResult CollectivePermuteOp::infer(Adaptor op, TypeInference &types) {
  return types.yield(op.getX().getType());
}

LogicalResult AllToAllVOp::verify() {
  TypeInference types(*this);
  RankedTensorType x = getX().getType(), result = getResult().getType();
  Type counts = getCounts().getType().clone({getGroupSize()});
  if (failed(verifyGroups(*this, getGroups())) ||
      failed(types.checkType("counts", getCounts(), counts)))
    return failure();
  FailureOr<int64_t> axis = types.checkAxis(getAxis(), x.getRank());
  if (failed(axis))
    return failure();
  SmallVector<int64_t> shape(x.getShape());
  shape[*axis] = ShapedType::kDynamic;
  (void)types.yield(shape, x.getElementType());
  (void)types.yield(counts);
  if (failed(types.verifyDeclared()))
    return failure();
  if (result.isDynamicDim(*axis))
    return emitOpError() << "result needs a static capacity in dimension "
                         << *axis << ", but has type " << result;
  return success();
}

template <typename Op>
static LogicalResult verifyMessage(Op op) {
  if (failed(verifyPairs(op, op.getGroups())))
    return failure();
  if (auto tag = static_cast<int64_t>(op.getTag()); tag < 0)
    return op.emitOpError() << "tag " << tag << " is negative";
  auto ranks = op.getGroups().template getValues<int64_t>();
  for (size_t i = 0; i < ranks.size(); i += 2)
    if (ranks[i] == ranks[i + 1])
      return op.emitOpError()
             << "groups pair rank " << ranks[i] << " with itself";
  return success();
}

LogicalResult SendOp::verify() { return verifyMessage(*this); }

LogicalResult ReceiveOp::verify() {
  if (failed(TypeInference(*this).verifyListed(getShape())))
    return failure();
  return verifyMessage(*this);
}

/// The bytes of `tensor`, times a fraction.
static std::optional<int64_t> getBytes(Value tensor, int64_t numerator = 1,
                                       int64_t denominator = 1) {
  RankedTensorType type = getTensorType(tensor);
  if (!type.hasStaticShape())
    return std::nullopt;
  std::optional<int64_t> bytes =
      numerator * llvm::divideCeilSigned(type.getElementTypeBitWidth(), 8);
  for (int64_t size : type.getShape())
    bytes = bytes ? llvm::checkedMul(*bytes, size) : bytes;
  return bytes ? *bytes / denominator : bytes;
}

/// All but one of the group's blocks of `tensor`.
static std::optional<int64_t> getOthersBytes(Value tensor, int64_t groupSize) {
  return getBytes(tensor, groupSize - 1, groupSize);
}

std::optional<int64_t> AllReduceOp::getBytesMoved() {
  return getBytes(getX(), 2 * (getGroupSize() - 1), getGroupSize());
}

std::optional<int64_t> AllGatherOp::getBytesMoved() {
  return getBytes(getX(), getGroupSize() - 1);
}

std::optional<int64_t> ReduceScatterOp::getBytesMoved() {
  return getOthersBytes(getX(), getGroupSize());
}

std::optional<int64_t> AllToAllOp::getBytesMoved() {
  return getOthersBytes(getX(), getGroupSize());
}

// The counts are known only at run time; this takes them to be even.
std::optional<int64_t> AllToAllVOp::getBytesMoved() {
  return getOthersBytes(getX(), getGroupSize());
}

std::optional<int64_t> BroadcastOp::getBytesMoved() {
  return getBytes(getX(), getGroupSize() > 1 ? 1 : 0);
}

std::optional<int64_t> CollectiveScatterOp::getBytesMoved() {
  return getOthersBytes(getX(), getGroupSize());
}

std::optional<int64_t> CollectiveGatherOp::getBytesMoved() {
  return getBytes(getX(), getGroupSize() - 1);
}

std::optional<int64_t> NeighborExchangeOp::getBytesMoved() {
  RankedTensorType x = getX().getType();
  int64_t size = x.getDimSize(normalizeAxis(getAxis(), x.getRank()));
  return getBytes(getX(), getGroupSize() > 1 ? getLow() + getHigh() : 0,
                  std::max<int64_t>(size, 1));
}

std::optional<int64_t> CollectivePermuteOp::getBytesMoved() {
  return getBytes(getX());
}

std::optional<int64_t> SendOp::getBytesMoved() { return getBytes(getX()); }

std::optional<int64_t> ReceiveOp::getBytesMoved() {
  return getBytes(getResult());
}

static bool isStarted(Operation *op) {
  auto collective = dyn_cast_or_null<CollectiveOpInterface>(op);
  return collective && collective.isStarted();
}

static LogicalResult verifyReaders(Operation *start) {
  Operation *wait = nullptr;
  for (Operation *reader : start->getUsers()) {
    StringRef complaint;
    if (!isa<WaitOp>(reader))
      complaint = "reads the result of a collective that is in flight";
    else if (reader->getBlock() != start->getBlock())
      complaint = "is in another block than its collective";
    else if (std::exchange(wait, reader))
      complaint = "is one of several waits for one collective";
    else
      continue;
    InFlightDiagnostic error = reader->emitOpError(complaint);
    error.attachNote(start->getLoc())
        << "'" << start->getName() << "' starts here";
    return error;
  }
  return wait ? success()
              : start->emitOpError("is started, but has no 'graph.wait'");
}

LogicalResult graph::verifyWaits(Operation *root) {
  auto visit = [](Operation *op) -> WalkResult {
    if (isa<WaitOp>(op) && !isStarted(op->getOperand(0).getDefiningOp())) {
      InFlightDiagnostic error =
          op->emitOpError("does not read a started collective");
      error.attachNote(op->getOperand(0).getLoc())
          << "its operand is made here";
      return LogicalResult(error);
    }
    return isStarted(op) ? verifyReaders(op) : success();
  };
  return failure(root->walk(visit).wasInterrupted());
}

void graph::registerCollectiveOps(GraphDialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/CollectiveOps.cpp.inc"
      >(dialect);
}

#include "graph/Dialect/CollectiveInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/CollectiveOps.cpp.inc"
