// The checks that ops' `infer` functions share.

#include "graph/Dialect/TypeInference.h"

#include "graph/Dialect/Geometry.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

static bool areCompatibleTypes(Type a, Type b) {
  if (a == b)
    return true;
  auto x = dyn_cast<RankedTensorType>(a), y = dyn_cast<RankedTensorType>(b);
  return x && y && x.getElementType() == y.getElementType() &&
         succeeded(verifyCompatibleShape(x.getShape(), y.getShape()));
}

bool graph::areCompatible(TypeRange a, TypeRange b) {
  return llvm::equal(a, b, areCompatibleTypes);
}

TypeInference::TypeInference(Operation *op)
    : op(op), context(op->getContext()) {}

TypeInference::TypeInference(std::optional<Location> location,
                             MLIRContext *context, StringRef opName)
    : location(location), context(context), opName(opName) {}

InFlightDiagnostic TypeInference::error() {
  if (op)
    return op->emitOpError();
  InFlightDiagnostic diagnostic =
      emitError(location.value_or(UnknownLoc::get(context)))
      << "'" << opName << "' op ";
  if (!location)
    diagnostic.abandon();
  return diagnostic;
}

LogicalResult TypeInference::yield(Type type) {
  results.push_back(type);
  return success();
}

LogicalResult TypeInference::yield(ArrayRef<int64_t> shape, Type elementType) {
  if (llvm::any_of(shape, [](int64_t size) {
        return size < 0 && ShapedType::isStatic(size);
      }))
    return error() << "result has a size that overflows 64 bits";
  return yield(RankedTensorType::get(shape, elementType));
}

LogicalResult TypeInference::yieldExactly(Type type) {
  if (op && op->getResult(results.size()).getType() != type)
    return error() << "result is declared as "
                   << op->getResult(results.size()).getType()
                   << ", but its operands give " << type;
  return yield(type);
}

LogicalResult TypeInference::yieldSum(ArrayRef<int64_t> shape, Type elementType,
                                      Value acc) {
  if (failed(yield(shape, elementType)))
    return failure();
  if (!acc)
    return success();
  if (op && failed(checkType("acc", acc, op->getResult(0).getType())))
    return failure();
  return checkType("acc", acc, results.back());
}

LogicalResult TypeInference::checkElementTypes(ArrayRef<Value> tensors) {
  Type expected = getElementTypeOrSelf(tensors.front());
  for (Value tensor : tensors)
    if (tensor && getElementTypeOrSelf(tensor) != expected)
      return error() << "operands must have one element type, but have "
                     << expected << " and " << getElementTypeOrSelf(tensor);
  return success();
}

LogicalResult TypeInference::checkType(StringRef name, Value tensor,
                                       Type expected) {
  if (areCompatibleTypes(tensor.getType(), expected))
    return success();
  return error() << name << " has type " << tensor.getType()
                 << ", but must have type " << expected;
}

FailureOr<int64_t> TypeInference::checkAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    return error() << "axis " << axis << " is out of range for rank " << rank;
  return normalizeAxis(axis, rank);
}

FailureOr<SmallVector<int64_t>>
TypeInference::getResultShape(Value sizes, bool allowMinusOne) {
  int64_t rank = getTensorType(sizes).getDimSize(0);
  if (ShapedType::isDynamic(rank) || rank > maxRank)
    return error() << "list of sizes must have a static length of at most "
                   << maxRank << ", but has type " << sizes.getType();
  if (std::optional<SmallVector<int64_t>> shape = matchSizes(sizes)) {
    for (int64_t size : *shape)
      if (size < (allowMinusOne ? -1 : 0))
        return error() << "size " << size << " is negative";
    return *shape;
  }
  if (op && getTensorType(op->getResult(0)).getRank() == rank)
    return llvm::to_vector(getTensorType(op->getResult(0)).getShape());
  return SmallVector<int64_t>(rank, ShapedType::kDynamic);
}

LogicalResult TypeInference::verifyListed(Value sizes) {
  RankedTensorType type = getTensorType(op->getResult(0));
  if (!sizes)
    return type.hasStaticShape()
               ? success()
               : op->emitOpError("result must have a static shape, or the op a "
                                 "list of sizes");
  auto shape = getResultShape(sizes);
  return success(succeeded(shape) &&
                 succeeded(yield(*shape, type.getElementType())) &&
                 succeeded(verifyDeclared()));
}

LogicalResult TypeInference::verifyDeclared() {
  for (auto [index, inferred] : llvm::enumerate(results)) {
    Type declared = op->getResult(index).getType();
    if (!areCompatibleTypes(declared, inferred))
      return error() << "result " << index << " is declared as " << declared
                     << ", but its operands give " << inferred;
  }
  return success();
}
