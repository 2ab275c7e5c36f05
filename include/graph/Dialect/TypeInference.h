// The context in which an op works out its result types.

#ifndef GRAPH_DIALECT_TYPEINFERENCE_H
#define GRAPH_DIALECT_TYPEINFERENCE_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"

namespace mlir::graph {

/// The most dimensions that a list of sizes may describe.
constexpr int64_t maxRank = 64;

/// Collects the result types, or the error, of one op's `infer` function.
class TypeInference {
public:
  /// To verify an existing op.
  explicit TypeInference(Operation *op);
  /// For an op that is yet to be built. Without a location it is silent.
  TypeInference(std::optional<Location> location, MLIRContext *context,
                StringRef opName);

  InFlightDiagnostic error();
  MLIRContext *getContext() const { return context; }

  LogicalResult yield(Type type);
  LogicalResult yield(ArrayRef<int64_t> shape, Type elementType);
  /// As `yield`, for a result that may not be declared more or less dynamic.
  LogicalResult yieldExactly(Type type);
  /// As `yield`, for an op whose optional `acc` must have the result's type.
  LogicalResult yieldSum(ArrayRef<int64_t> shape, Type elementType, Value acc);

  /// Fails unless the tensors, of which some may be null, have one element
  /// type.
  LogicalResult checkElementTypes(ArrayRef<Value> tensors);
  /// Fails unless `tensor` can have the expected type.
  LogicalResult checkType(StringRef name, Value tensor, Type expected);
  /// The axis counted from the front.
  FailureOr<int64_t> checkAxis(int64_t axis, int64_t rank);
  /// The shape that a list of sizes gives the result. Where the list is not
  /// constant, that is all that the op's declared result type tells.
  FailureOr<SmallVector<int64_t>> getResultShape(Value sizes,
                                                 bool allowMinusOne = false);

  LogicalResult verifyDeclared();
  /// For an op whose one result has a static shape, unless `sizes` lists it.
  LogicalResult verifyListed(Value sizes);
  ArrayRef<Type> getResults() const { return results; }

private:
  Operation *op = nullptr;
  std::optional<Location> location;
  MLIRContext *context;
  StringRef opName;
  SmallVector<Type, 2> results;
};

/// Whether the types are equal but for dimensions that one leaves dynamic.
bool areCompatible(TypeRange a, TypeRange b);

inline bool areCompatible(int64_t a, int64_t b) {
  return a == b || ShapedType::isDynamic(a) || ShapedType::isDynamic(b);
}

inline RankedTensorType getTensorType(Value value) {
  return cast<RankedTensorType>(value.getType());
}

template <typename Op>
LogicalResult
inferResults(MLIRContext *context, std::optional<Location> location,
             typename Op::Adaptor op, SmallVectorImpl<Type> &results) {
  TypeInference types(location, context, Op::getOperationName());
  if (failed(Op::infer(op, types)))
    return failure();
  llvm::append_range(results, types.getResults());
  return success();
}

} // namespace mlir::graph

#endif // GRAPH_DIALECT_TYPEINFERENCE_H
